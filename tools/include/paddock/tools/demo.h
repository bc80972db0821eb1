#pragma once

#include <ostream>
#include <stop_token>
#include <string>

#include "absl/status/status.h"

namespace paddock::tools {

struct DemoOptions {
  std::string program;  // The paddock binary, for the servers.
  bool stay = false;    // Keep the cluster up afterwards, until stopped.
};

// Starts a cluster on loopback and shows on `out` what it can do. It fails if
// any claim turns out false, and leaves no process or file behind.
absl::Status RunDemo(const DemoOptions& options, std::ostream& out,
                     const std::stop_token& stop);

}  // namespace paddock::tools
