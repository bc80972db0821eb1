#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "paddock/zk/unique_id.h"
#include "queue/src/backlog.h"

namespace paddock::queue {

// One try at one item, from its pick to its end. However that comes, the claim
// node goes and the backlog learns of it. For the loop only, but for the calls
// that say otherwise.
class Claim {
 public:
  // It ends on the loop, whichever thread lets go of it last.
  static std::shared_ptr<Claim> Make(std::shared_ptr<Backlog> backlog,
                                     Backlog::Pick pick);
  Claim(std::shared_ptr<Backlog> backlog, Backlog::Pick pick);

  const std::shared_ptr<zk::Session>& session() const {
    return backlog_->steps.session();
  }

  // The item, with its state as of the claim. NOT_FOUND if it has gone or is
  // somebody else's.
  zk::Flow<absl::StatusOr<zk::Node>> Stake();
  zk::Flow<absl::Status> RemoveItem();
  // Does nothing the second time.
  void End();

  // Any thread.
  bool Held();
  void OnLoss(absl::AnyInvocable<void(absl::Status)> callback);

 private:
  void Lose();

  const std::shared_ptr<Backlog> backlog_;
  const Backlog::Pick pick_;
  const std::string item_;
  const std::string maker_ = zk::UniqueId();
  int64_t staked_in_ = 0;  // The session that may have made the claim node.
  bool item_gone_ = false;
  bool ended_ = false;
  zk::Slot<bool> on_trust_;

  std::mutex mutex_;  // Guards all below.
  bool held_ = false;
  bool lost_ = false;
  std::vector<absl::AnyInvocable<void(absl::Status)>> on_loss_;
};

}  // namespace paddock::queue
