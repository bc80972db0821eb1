#include "paddock/zk/event_loop.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <thread>

namespace paddock::zk {

// Shared with the thread, which outlives the loop when a task destroys it.
class EventLoop::Queue : public std::enable_shared_from_this<Queue> {
 public:
  void Post(Task task) {
    std::unique_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    Wake(lock);
  }

  TimerId PostAt(Instant when, Task task) {
    std::unique_lock lock(mutex_);
    const TimerId id(when, ++timers_made_);
    const auto position = timers_.emplace(id, std::move(task)).first;
    if (position == timers_.begin()) Wake(lock);
    return id;
  }

  // Returns the task so that its captures die outside the mutex.
  Task Remove(TimerId id) {
    const std::lock_guard lock(mutex_);
    auto timer = timers_.extract(id);
    return timer ? std::move(timer.mapped()) : nullptr;
  }

  bool IsCurrent() {
    const std::lock_guard lock(mutex_);
    return thread_.get_id() == std::this_thread::get_id();
  }

  bool RunsOnAnotherThread() {
    const std::lock_guard lock(mutex_);
    return thread_.joinable() && thread_.get_id() != std::this_thread::get_id();
  }

  void Stop() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_one();
    if (RunsOnAnotherThread()) {
      thread_.join();
    } else if (thread_.joinable()) {
      thread_.detach();
    }
  }

 private:
  void Wake(std::unique_lock<std::mutex>& lock) {
    // The task may destroy the loop as soon as the mutex is free.
    const std::shared_ptr<Queue> self = shared_from_this();
    if (!thread_.joinable()) {
      thread_ = std::thread([self] {
        while (Task task = self->Next()) task();
      });
    }
    lock.unlock();
    wake_.notify_one();
  }

  // Due timers go first, so that a busy loop cannot postpone a deadline.
  Task Next() {
    std::unique_lock lock(mutex_);
    while (true) {
      const Instant due =
          timers_.empty() ? Instant::max() : timers_.begin()->first.first;
      if (!stopping_ && !timers_.empty() && due <= Now()) {
        return std::move(timers_.extract(timers_.begin()).mapped());
      }
      if (!tasks_.empty()) {
        Task task = std::move(tasks_.front());
        tasks_.pop_front();
        return task;
      }
      if (stopping_) return nullptr;
      if (timers_.empty()) {
        wake_.wait(lock);
      } else {
        wake_.wait_until(lock, due);
      }
    }
  }

  std::mutex mutex_;  // Guards all below.
  std::condition_variable wake_;
  std::deque<Task> tasks_;
  std::map<TimerId, Task> timers_;
  uint64_t timers_made_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

EventLoop::EventLoop() : queue_(std::make_shared<Queue>()) {}

EventLoop::~EventLoop() { queue_->Stop(); }

void EventLoop::Post(Task task) { queue_->Post(std::move(task)); }

EventLoop::TimerId EventLoop::PostAfter(absl::Duration delay, Task task) {
  return queue_->PostAt(After(delay), std::move(task));
}

void EventLoop::Cancel(TimerId timer) { queue_->Remove(timer); }

bool EventLoop::IsCurrent() const { return queue_->IsCurrent(); }

void EventLoop::Flush() {
  if (!queue_->RunsOnAnotherThread()) return;
  std::promise<void> reached;
  const std::future<void> done = reached.get_future();
  Post([reached = std::move(reached)]() mutable { reached.set_value(); });
  done.wait();
}

}  // namespace paddock::zk
