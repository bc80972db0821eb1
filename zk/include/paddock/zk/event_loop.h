#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/functional/any_invocable.h"
#include "absl/time/time.h"
#include "paddock/zk/clock.h"

namespace paddock::zk {

using Task = absl::AnyInvocable<void()>;

// Runs tasks in order on one thread, which starts with the first task.
// Thread-safe.
class EventLoop {
 public:
  // A default-constructed id names no timer.
  using TimerId = std::pair<Instant, uint64_t>;

  EventLoop();
  // Runs what was posted and drops the timers. A task may destroy its own loop.
  ~EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  void Post(Task task);
  TimerId PostAfter(absl::Duration delay, Task task);
  // Does nothing if the timer has already started to run.
  void Cancel(TimerId timer);

  // Whether the caller is one of this loop's tasks.
  bool IsCurrent() const;

  // Waits for all that was posted so far. Returns at once on the loop itself.
  void Flush();

 private:
  class Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace paddock::zk
