#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace paddock::lock {

// Curator sorts a lock's children by what follows this in their names.
inline constexpr absl::string_view kMutexMark = "lock-";

// ZooKeeper's 32-bit counter repeats or wraps from here, so a number that is
// not below it gives no order.
inline constexpr int64_t kSequenceLimit = INT32_MAX;

// The sequence number of a Paddock, Curator or kazoo lock node; a wrapped one
// reads as kSequenceLimit. Empty for any other child, such as a nested lock.
std::optional<int64_t> SequenceOf(absl::string_view name);

struct Place {
  bool present = false;   // Our node is in the listing.
  std::string blocker;    // The node just before ours. Empty at the head.
  bool followed = false;  // Some node comes after ours.
};

// Where the node called `own` stands among `children`, given in any order.
Place FindPlace(const std::vector<std::string>& children,
                const std::string& own);

}  // namespace paddock::lock
