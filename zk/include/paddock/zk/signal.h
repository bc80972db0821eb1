#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace paddock::zk {

// A callback that its listener owns: dropping the slot unsubscribes.
template <typename Event>
using Slot = std::shared_ptr<std::function<void(Event)>>;

template <typename Event, typename Function>
Slot<Event> MakeSlot(Function function) {
  return std::make_shared<std::function<void(Event)>>(std::move(function));
}

// The slots that listen to one thing. Not thread-safe, but a slot may connect
// and drop slots while it is being called.
template <typename Event>
class Signal {
 public:
  void Connect(const Slot<Event>& slot) {
    // Sweeping only before the vector grows keeps connecting cheap.
    if (slots_.size() == slots_.capacity()) Sweep();
    slots_.push_back(slot);
  }

  void Emit(const Event& event) {
    const auto slots = slots_;
    for (const auto& weak : slots) {
      if (const Slot<Event> slot = weak.lock()) (*slot)(event);
    }
  }

  bool HasListeners() {
    Sweep();
    return !slots_.empty();
  }

 private:
  void Sweep() {
    std::erase_if(slots_, [](const auto& slot) { return slot.expired(); });
  }

  std::vector<typename Slot<Event>::weak_type> slots_;
};

}  // namespace paddock::zk
