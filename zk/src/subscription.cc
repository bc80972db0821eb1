#include "paddock/zk/subscription.h"

namespace paddock::zk {

Subscription::Subscription(std::shared_ptr<Session> session, CallbackGate gate,
                           absl::AnyInvocable<std::shared_ptr<void>()> start) {
  auto machine = std::make_shared<std::shared_ptr<void>>();
  session->loop().Post([session, machine, start = std::move(start)]() mutable {
    *machine = start();
  });
  stop_on_release_ = std::shared_ptr<void>(
      nullptr, [session = std::move(session), gate = std::move(gate),
                machine](void* /*unused*/) {
        gate.Close();
        session->loop().Post([session, machine] { machine->reset(); });
      });
}

}  // namespace paddock::zk
