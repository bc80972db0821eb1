#include "lock/src/queue_order.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"

namespace paddock::lock {
namespace {

// Ours come first, then kazoo's.
constexpr std::array<std::pair<absl::string_view, Role>, 8> kMarks = {{
    {"lock-", Role::kMutex},
    {"__READ__", Role::kReader},
    {"__WRIT__", Role::kWriter},
    {"lease-", Role::kPermit},
    {"latch-", Role::kCandidate},
    {"member-", Role::kMember},
    {"__lock__", Role::kMutex},
    {"__rlock__", Role::kReader},
}};

std::optional<QueueNode> NodeWith(absl::string_view stem, int64_t sequence) {
  for (const auto& [mark, role] : kMarks) {
    if (absl::EndsWith(stem, mark)) return QueueNode{role, sequence};
  }
  return std::nullopt;
}

}  // namespace

absl::string_view MarkOf(Role role) {
  return std::ranges::find(kMarks, role, &decltype(kMarks)::value_type::second)
      ->first;
}

std::optional<QueueNode> ReadNodeName(absl::string_view name) {
  const size_t start = name.find_last_not_of("0123456789") + 1;
  absl::string_view stem = name.substr(0, start);
  const absl::string_view digits = name.substr(start);
  int64_t sequence = 0;
  if (!absl::SimpleAtoi(digits, &sequence)) return std::nullopt;
  if (digits.size() == 10) {
    if (const auto node = NodeWith(stem, std::min(sequence, kSequenceLimit)))
      return node;
  }
  // "%010d" of a negative number has nine or ten digits.
  if (digits.size() >= 9 && absl::ConsumeSuffix(&stem, "-"))
    return NodeWith(stem, kSequenceLimit);
  return std::nullopt;
}

std::optional<int64_t> SequenceOf(absl::string_view name) {
  const std::optional<QueueNode> node = ReadNodeName(name);
  return node ? std::optional(node->sequence) : std::nullopt;
}

Place FindPlace(const std::vector<std::string>& children,
                const std::string& own, const Rule& rule) {
  const int64_t mine = SequenceOf(own).value_or(kSequenceLimit);
  Place place;
  int64_t nearest = -1;
  int ahead = 0;
  for (const std::string& child : children) {
    if (child == own) {
      place.present = true;
      continue;
    }
    const std::optional<QueueNode> other = ReadNodeName(child);
    if (!other || child == rule.own_writer || rule.role == Role::kMember ||
        (rule.role == Role::kReader && other->role == Role::kReader))
      continue;
    if (other->sequence > mine) {
      place.followed = true;
      continue;
    }
    ++ahead;
    if (other->sequence > nearest) {
      nearest = other->sequence;
      place.blocker = child;
    }
  }
  if (ahead < rule.permits) place.blocker.clear();
  if (rule.role == Role::kPermit)
    place.followed = std::ssize(children) > rule.permits;
  return place;
}

}  // namespace paddock::lock
