#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "paddock/zk/path.h"

namespace paddock::queue {

// PATH/p0 to p9 hold the items of each priority, and PATH/dead the dead
// letters.
//
// An item's data is kItemTag and the payload; empty data means acknowledged.
// Its claim is its one ephemeral child. So ZooKeeper's count of changes to its
// children tells the attempts, with no write of ours.
inline constexpr char kItemTag[] = "1";

inline std::string LanePath(const std::string& queue, int priority) {
  return zk::JoinPath(queue, absl::StrCat("p", priority));
}
inline std::string DeadPath(const std::string& queue) {
  return zk::JoinPath(queue, "dead");
}
inline std::string ClaimPath(const std::string& item) {
  return zk::JoinPath(item, "claim");
}

}  // namespace paddock::queue
