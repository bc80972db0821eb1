#pragma once

#include "absl/time/time.h"

namespace paddock::zk {

// Bounded retries with exponential backoff and jitter.
struct RetryPolicy {
  int max_attempts = 8;  // 1 means that nothing is sent twice.
  absl::Duration first_delay = absl::Milliseconds(10);
  absl::Duration max_delay = absl::Seconds(1);

  // The pause after `failures` failed attempts: a random point in the upper
  // half of a ceiling that doubles each time, so that clients fall out of step.
  absl::Duration Delay(int failures) const;
};

}  // namespace paddock::zk
