#include "paddock/lock/reentrant_mutex.h"

#include <utility>

namespace paddock::lock {

ReentrantMutex::ReentrantMutex(const zk::Client& client, std::string path,
                               MutexOptions options)
    : path_(std::move(path)), mutex_(client, path_, std::move(options)) {}

absl::Status ReentrantMutex::Acquire(absl::Duration timeout,
                                     std::stop_token stop) {
  if (Hold* hold = FindHold()) {
    if (!hold->lease.held())
      return absl::AbortedError("this thread has lost the lock " + path_ +
                                "; release it first");
    ++hold->depth;
    return absl::OkStatus();
  }
  absl::StatusOr<Lease> lease = mutex_.Acquire(timeout, std::move(stop));
  if (!lease.ok()) return lease.status();
  const std::lock_guard lock(holds_mutex_);
  holds_.emplace(std::this_thread::get_id(), Hold{*std::move(lease)});
  return absl::OkStatus();
}

absl::Status ReentrantMutex::Release() {
  Hold* hold = FindHold();
  if (hold == nullptr)
    return absl::FailedPreconditionError("this thread does not own the lock " +
                                         path_);
  const bool held = hold->lease.held();
  if (--hold->depth == 0) {
    decltype(holds_)::node_type released;  // Dies outside the mutex.
    const std::lock_guard lock(holds_mutex_);
    released = holds_.extract(std::this_thread::get_id());
  }
  return held ? absl::OkStatus()
              : absl::AbortedError("the lock " + path_ +
                                   " was lost before its release");
}

bool ReentrantMutex::OwnedByThisThread() {
  const Hold* hold = FindHold();
  return hold != nullptr && hold->lease.held();
}

Lease* ReentrantMutex::lease() {
  Hold* hold = FindHold();
  return hold == nullptr ? nullptr : &hold->lease;
}

ReentrantMutex::Hold* ReentrantMutex::FindHold() {
  const std::lock_guard lock(holds_mutex_);
  const auto hold = holds_.find(std::this_thread::get_id());
  return hold == holds_.end() ? nullptr : &hold->second;
}

}  // namespace paddock::lock
