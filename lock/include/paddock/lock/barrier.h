#pragma once

#include <stop_token>
#include <string>

#include "paddock/lock/lock.h"

namespace paddock::lock {

// Holds waiters back for as long as the node at `path` exists, like Curator's
// DistributedBarrier. It stays up if whoever raised it dies. Thread-safe.
class Barrier {
 public:
  Barrier(const zk::Client& client, std::string path)
      : session_(client.session()), path_(std::move(path)) {}

  absl::Status Raise(absl::Duration timeout = zk::kDefaultTimeout) const;
  // UNAVAILABLE if the outcome is unknown.
  absl::Status Lower(absl::Duration timeout = zk::kDefaultTimeout) const;

  // Returns once the barrier is down or has been, however briefly.
  absl::Status Wait(absl::Duration timeout = absl::InfiniteDuration(),
                    std::stop_token stop = {}) const;
  void WaitAsync(absl::Duration timeout, zk::Done<absl::Status> done,
                 std::stop_token stop = {}) const;

 private:
  zk::Errand<absl::Status> PlanWait(absl::Duration timeout,
                                    std::stop_token stop) const;

  const std::shared_ptr<zk::Session> session_;
  const std::string path_;
};

// Members start together, in rounds of `size`, and leave together. It may be
// entered again at once. Thread-safe.
class DoubleBarrier {
 public:
  DoubleBarrier(const zk::Client& client, std::string path, int size)
      : session_(client.session()), path_(std::move(path)), size_(size) {}

  // Waits until the round is full. The lease is this member's place: if it is
  // lost or released, the others stop waiting for it.
  absl::StatusOr<Lease> Enter(absl::Duration timeout = absl::InfiniteDuration(),
                              std::stop_token stop = {}) const;
  void EnterAsync(absl::Duration timeout, zk::Done<absl::StatusOr<Lease>> done,
                  std::stop_token stop = {}) const;

  // Gives up the place, and waits until all of its round have. ABORTED if the
  // place was lost before.
  absl::Status Leave(Lease place,
                     absl::Duration timeout = absl::InfiniteDuration(),
                     std::stop_token stop = {}) const;
  void LeaveAsync(Lease place, absl::Duration timeout,
                  zk::Done<absl::Status> done, std::stop_token stop = {}) const;

 private:
  zk::Errand<absl::StatusOr<Lease>> PlanEnter(absl::Duration timeout,
                                              std::stop_token stop) const;
  zk::Errand<absl::Status> PlanLeave(Lease place, absl::Duration timeout,
                                     std::stop_token stop) const;

  const std::shared_ptr<zk::Session> session_;
  const std::string path_;
  const int size_;
};

}  // namespace paddock::lock
