#pragma once

#include <string>

#include "absl/status/status.h"

namespace paddock::runtime {

// Sends this process's log to standard error, from `level` up: "debug", "info",
// "warning", "error" or "off". gRPC's own messages count as debug, since what
// goes wrong there reaches the caller as a status.
absl::Status StartLogging(const std::string& level);

}  // namespace paddock::runtime
