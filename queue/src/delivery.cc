#include <utility>

#include "paddock/zk/errand.h"
#include "queue/src/claim.h"

namespace paddock::queue {
namespace {

zk::Flow<absl::Status> Acknowledge(std::shared_ptr<Claim> claim) {
  absl::Status removed = co_await claim->RemoveItem();
  if (removed.ok()) claim->End();
  co_return removed;
}

// The claim lasts until the flow has ended, even if the delivery does not.
zk::Errand<absl::Status> PlanAck(const std::shared_ptr<Claim>& claim,
                                 const std::string& id,
                                 absl::Duration timeout) {
  return {claim->session(), "acknowledge the item " + id, Acknowledge(claim),
          timeout};
}

}  // namespace

Delivery::Delivery(std::shared_ptr<Claim> claim, Item item, int attempt)
    : claim_(std::move(claim)), item_(std::move(item)), attempt_(attempt) {}

bool Delivery::held() const { return claim_ && claim_->Held(); }

void Delivery::OnLoss(absl::AnyInvocable<void(absl::Status)> callback) {
  claim_->OnLoss(std::move(callback));
}

absl::Status Delivery::Ack(absl::Duration timeout) {
  return PlanAck(claim_, id(), timeout).Await();
}

void Delivery::AckAsync(absl::Duration timeout, zk::Done<absl::Status> done) {
  PlanAck(claim_, id(), timeout).Then(std::move(done));
}

}  // namespace paddock::queue
