#include "lock/src/queue_order.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"

namespace paddock::lock {
namespace {

constexpr std::array<absl::string_view, 3> kMarks = {kMutexMark, "__lock__",
                                                     "__rlock__"};

bool EndsWithMark(absl::string_view text) {
  return std::ranges::any_of(kMarks, [text](absl::string_view mark) {
    return absl::EndsWith(text, mark);
  });
}

}  // namespace

std::optional<int64_t> SequenceOf(absl::string_view name) {
  const size_t start = name.find_last_not_of("0123456789") + 1;
  absl::string_view stem = name.substr(0, start);
  const absl::string_view digits = name.substr(start);
  int64_t sequence = 0;
  if (!absl::SimpleAtoi(digits, &sequence)) return std::nullopt;
  if (digits.size() == 10 && EndsWithMark(stem))
    return std::min(sequence, kSequenceLimit);
  // "%010d" of a negative number has nine or ten digits.
  if (digits.size() >= 9 && absl::ConsumeSuffix(&stem, "-") &&
      EndsWithMark(stem))
    return kSequenceLimit;
  return std::nullopt;
}

Place FindPlace(const std::vector<std::string>& children,
                const std::string& own) {
  const int64_t mine = SequenceOf(own).value_or(kSequenceLimit);
  Place place;
  int64_t nearest = -1;
  for (const std::string& child : children) {
    if (child == own) {
      place.present = true;
    } else if (const std::optional<int64_t> theirs = SequenceOf(child)) {
      if (*theirs > mine) {
        place.followed = true;
      } else if (*theirs > nearest) {
        nearest = *theirs;
        place.blocker = child;
      }
    }
  }
  return place;
}

}  // namespace paddock::lock
