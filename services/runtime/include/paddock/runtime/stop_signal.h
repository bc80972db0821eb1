#pragma once

#include <stop_token>

#include "absl/time/time.h"

namespace paddock::runtime {

// A source that SIGINT, SIGTERM or SIGHUP stops. A second signal ends the
// process at once. Call it once, before any thread is started.
std::stop_source StopOnSignal();

// Sleeps until the stop or the timeout. True if stopped.
bool AwaitStop(const std::stop_token& stop,
               absl::Duration timeout = absl::InfiniteDuration());

}  // namespace paddock::runtime
