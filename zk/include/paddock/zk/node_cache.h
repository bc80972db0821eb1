#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "paddock/zk/client.h"
#include "paddock/zk/latest.h"

namespace paddock::zk {

// A copy of one node that follows it through changes, deletion and new
// sessions, and keeps its last state while ZooKeeper is away. Thread-safe.
class NodeCache {
 public:
  using Value = std::optional<Node>;  // Empty while there is no such node.

  // `on_change` gets the first state and each later one. Changes in quick
  // succession may arrive as one.
  NodeCache(const Client& client, std::string path,
            std::function<void(Value)> on_change = nullptr);

  // Waits only until the node has been read once.
  absl::StatusOr<Value> Get(absl::Duration timeout = kDefaultTimeout) const {
    return latest_->Get(timeout);
  }

 private:
  std::shared_ptr<Latest<Value>> latest_ = std::make_shared<Latest<Value>>();
  Subscription subscription_;
};

}  // namespace paddock::zk
