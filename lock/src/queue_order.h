#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "paddock/lock/role.h"

namespace paddock::lock {

// ZooKeeper's 32-bit counter repeats or wraps from here, so a number that is
// not below it gives no order.
inline constexpr int64_t kSequenceLimit = INT32_MAX;

// What comes before the number in a node's name. These are Curator's.
absl::string_view MarkOf(Role role);

struct QueueNode {
  Role role;
  int64_t sequence;  // A wrapped one reads as kSequenceLimit.
};

// Reads the name of a Paddock, Curator or kazoo node. Empty for any other
// child, such as a nested lock.
std::optional<QueueNode> ReadNodeName(absl::string_view name);
std::optional<int64_t> SequenceOf(absl::string_view name);

// All that the recipes differ in: which earlier nodes block a node.
//   a reader    those that are not readers
//   a permit    all, once there are as many as the permits
//   a member    none
//   any other   all
struct Rule {
  Role role = Role::kMutex;
  int permits = 1;
  std::string own_writer;  // In a downgrade, the node that does not count.
};

struct Place {
  bool present = false;   // Our node is in the listing.
  std::string blocker;    // The nearest node that blocks ours, if any does.
  bool followed = false;  // Ours blocks a later node.
};

// Where the node called `own` stands among `children`, given in any order.
Place FindPlace(const std::vector<std::string>& children,
                const std::string& own, const Rule& rule = {});

}  // namespace paddock::lock
