#pragma once

#include <memory>

#include "paddock/discovery/instance.h"
#include "paddock/zk/ephemeral_node.h"

namespace paddock::discovery {

// Keeps one instance in the registry, across expiries and deletions, until it
// is withdrawn or destroyed. Thread-safe.
class Registration {
 public:
  // Fails only for a bad instance: the node is made in the background.
  static absl::StatusOr<std::unique_ptr<Registration>> Start(
      const zk::Client& client, Instance instance);

  const Instance& instance() const { return instance_; }

  // Final: the instance is never registered again.
  void Withdraw() { node_.Remove(); }

  // Waits until the instance is in the registry or, after Withdraw, out of it.
  absl::Status Await(absl::Duration timeout = zk::kDefaultTimeout) {
    return node_.Await(timeout);
  }

 private:
  Registration(const zk::Client& client, Instance instance, std::string path,
               std::string record);

  const Instance instance_;
  zk::EphemeralNode node_;
};

}  // namespace paddock::discovery
