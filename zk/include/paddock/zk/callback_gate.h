#pragma once

#include <memory>
#include <mutex>
#include <utility>

namespace paddock::zk {

// Lets an owner stop the callbacks that point at it. Copies share one gate.
// Thread-safe.
class CallbackGate {
 public:
  // Wraps `function` so that it does nothing once the gate is closed.
  template <typename Function>
  auto Guard(Function function) const {
    return [state = state_,
            function = std::move(function)](auto&&... arguments) mutable {
      const std::lock_guard lock(state->mutex);
      if (state->open)
        function(std::forward<decltype(arguments)>(arguments)...);
    };
  }

  // Waits for a guarded call on another thread. A guarded call may close its
  // own gate.
  void Close() const {
    const std::lock_guard lock(state_->mutex);
    state_->open = false;
  }

 private:
  struct State {
    std::recursive_mutex mutex;
    bool open = true;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace paddock::zk
