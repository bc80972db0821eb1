#include "paddock/zk/retry_policy.h"

#include <algorithm>
#include <cmath>

#include "paddock/zk/random.h"

namespace paddock::zk {

absl::Duration RetryPolicy::Delay(int failures) const {
  const double growth = std::exp2(std::clamp(failures - 1, 0, 62));
  return std::min(first_delay * growth, max_delay) *
         std::uniform_real_distribution(0.5, 1.0)(Random());
}

}  // namespace paddock::zk
