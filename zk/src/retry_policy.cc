#include "paddock/zk/retry_policy.h"

#include <algorithm>
#include <cmath>

#include "absl/random/random.h"

namespace paddock::zk {

absl::Duration RetryPolicy::Delay(int failures) const {
  thread_local absl::InsecureBitGen random;
  const double growth = std::exp2(std::clamp(failures - 1, 0, 62));
  return std::min(first_delay * growth, max_delay) *
         absl::Uniform(random, 0.5, 1.0);
}

}  // namespace paddock::zk
