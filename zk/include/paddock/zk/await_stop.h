#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "paddock/zk/clock.h"

namespace paddock::zk {

// Sleeps until `stop` or the timeout. Returns whether it was stopped.
inline bool AwaitStop(const std::stop_token& stop,
                      absl::Duration timeout = absl::InfiniteDuration()) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, After(timeout),
                                           [] { return false; });
  return stop.stop_requested();
}

}  // namespace paddock::zk
