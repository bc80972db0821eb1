#pragma once

#include <memory>
#include <string>

#include "paddock/zk/client.h"

namespace paddock::zk {

// Keeps an ephemeral node in existence, with its latest data: it is made again
// in each new session and when somebody deletes it. The path must be this
// object's alone. Missing parents are made as containers. Thread-safe.
class EphemeralNode {
 public:
  EphemeralNode(const Client& client, std::string path, std::string data);
  // Removes the node in the background.
  ~EphemeralNode();
  EphemeralNode(const EphemeralNode&) = delete;
  EphemeralNode& operator=(const EphemeralNode&) = delete;

  void SetData(std::string data);
  // Final: the node is never made again.
  void Remove();

  // Waits until ZooKeeper is as the calls so far ask, or refuses. The work goes
  // on after a timeout.
  absl::Status Await(absl::Duration timeout = kDefaultTimeout);

 private:
  class Keeper;
  const std::shared_ptr<Session> session_;
  const std::shared_ptr<Keeper> keeper_;
};

}  // namespace paddock::zk
