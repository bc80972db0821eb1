#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "paddock/zk/children_follower.h"
#include "paddock/zk/client.h"
#include "paddock/zk/latest.h"

namespace paddock::zk {

// A copy of a directory's children and their data that follows changes and new
// sessions, and keeps its last state while ZooKeeper is away. A missing
// directory counts as empty. Thread-safe.
class ChildrenCache {
 public:
  using Children = std::map<std::string, Node>;

  // `on_change` first gets every child, then only what changed.
  ChildrenCache(const Client& client, std::string path,
                std::function<void(ChildChanges)> on_change = nullptr);

  // Waits only until the directory has been read once.
  absl::StatusOr<Children> Get(absl::Duration timeout = kDefaultTimeout) const {
    return latest_->Get(timeout);
  }

 private:
  std::shared_ptr<Latest<Children>> latest_ =
      std::make_shared<Latest<Children>>();
  Subscription subscription_;
};

}  // namespace paddock::zk
