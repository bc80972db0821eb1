#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "paddock/lock/lease.h"
#include "paddock/zk/client.h"
#include "paddock/zk/errand.h"

namespace paddock::lock {

// Something to acquire: a side of a ReadWriteLock, a Semaphore or a MultiLock.
// Its calls and errors are those of Mutex, except that waiters outlive it, and
// that nothing stops a callback from blocking behind its own client's
// AcquireAsync, which would deadlock.
// Thread-safe, and cheap to copy.
class Lock {
 public:
  using Attempt = zk::Flow<absl::StatusOr<Lease>>;

  // For recipes. An attempt that is abandoned must leave no node.
  Lock(std::shared_ptr<zk::Session> session, std::string path,
       std::function<Attempt(bool only_try)> attempt);

  const std::string& path() const { return path_; }

  absl::StatusOr<Lease> TryAcquire() const {
    return Acquire(absl::ZeroDuration());
  }
  absl::StatusOr<Lease> Acquire(
      absl::Duration timeout = absl::InfiniteDuration(),
      std::stop_token stop = {}) const;
  void AcquireAsync(absl::Duration timeout,
                    zk::Done<absl::StatusOr<Lease>> done,
                    std::stop_token stop = {}) const;

 private:
  friend class MultiLock;

  zk::Errand<absl::StatusOr<Lease>> Plan(absl::Duration timeout,
                                         std::stop_token stop) const;

  std::shared_ptr<zk::Session> session_;
  std::string path_;
  std::function<Attempt(bool only_try)> attempt_;
};

}  // namespace paddock::lock
