#include "paddock/zk/unique_id.h"

#include <cstdint>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "paddock/zk/random.h"

namespace paddock::zk {

std::string UniqueId() {
  const auto nanos = static_cast<uint64_t>(absl::GetCurrentTimeNanos());
  const uint64_t millis = nanos / 1'000'000;
  // RFC 9562, method 3: the 12 bits after the version extend the clock.
  const uint64_t fraction = nanos % 1'000'000 * 4096 / 1'000'000;
  const uint64_t noise = Random()();
  return absl::StrCat(absl::Hex(millis >> 16, absl::kZeroPad8), "-",
                      absl::Hex(millis & 0xffff, absl::kZeroPad4), "-",
                      absl::Hex(0x7000 | fraction), "-",
                      absl::Hex(0x8000 | (noise >> 50)), "-",
                      absl::Hex(noise & 0xffff'ffff'ffff, absl::kZeroPad12));
}

}  // namespace paddock::zk
