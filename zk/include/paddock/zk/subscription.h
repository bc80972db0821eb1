#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "paddock/zk/callback_gate.h"
#include "paddock/zk/session.h"

namespace paddock::zk {

// Keeps a state machine alive on the session's loop. Once it is destroyed, no
// callback that went through its gate is running or will run.
class [[nodiscard]] Subscription {
 public:
  Subscription() = default;
  // Runs `start` on the loop, and later drops its result there.
  Subscription(std::shared_ptr<Session> session, CallbackGate gate,
               absl::AnyInvocable<std::shared_ptr<void>()> start);

 private:
  std::shared_ptr<void> stop_on_release_;
};

// Wraps a user's callback for the loop: calling the result queues the callback
// on the callback thread, behind `gate`. The session must outlive the result.
template <typename... Arguments>
std::function<void(Arguments...)> ToCallbackThread(
    Session& session, const CallbackGate& gate,
    std::function<void(Arguments...)> callback) {
  if (!callback) return [](const Arguments&...) {};
  using Callback = decltype(callback);
  // Destroying what it captures may block, which the loop must never do.
  const auto destroy = [weak = session.weak_from_this()](Callback* doomed) {
    std::unique_ptr<Callback> owned(doomed);
    if (const auto alive = weak.lock(); alive && alive->loop().IsCurrent())
      alive->callbacks().Post([owned = std::move(owned)] {});
  };
  return [&session, gate,
          shared = std::shared_ptr<Callback>(new Callback(std::move(callback)),
                                             destroy)](Arguments... arguments) {
    session.callbacks().Post(gate.Guard(
        [shared, ... arguments = std::forward<Arguments>(arguments)] {
          (*shared)(arguments...);
        }));
  };
}

}  // namespace paddock::zk
