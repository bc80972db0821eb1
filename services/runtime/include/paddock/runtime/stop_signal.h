#pragma once

#include <stop_token>

#include "paddock/zk/await_stop.h"

namespace paddock::runtime {

// A source that SIGINT, SIGTERM or SIGHUP stops. A second signal ends the
// process at once. Call it once, before any thread is started.
std::stop_source StopOnSignal();

}  // namespace paddock::runtime
