#pragma once

#include <string>

#include "paddock/lock/lock.h"

namespace paddock::lock {

// Many readers or one writer, strictly in order of arrival. It shares its path
// with Curator's InterProcessReadWriteLock. Thread-safe.
//
// There is no upgrade, and a holder that acquires again may wait for ever
// behind a writer that waits for it: use Lease::Reenter.
class ReadWriteLock {
 public:
  // `data` is stored in each node, for whoever inspects the queue.
  ReadWriteLock(const zk::Client& client, const std::string& path,
                std::string data = "");

  const Lock& read() const { return read_; }
  const Lock& write() const { return write_; }

  // Trades a write lease for a read lease, with no writer in between. If one is
  // queued already, the result keeps the write node, so other readers wait too.
  // A failure releases the lock.
  absl::StatusOr<Lease> Downgrade(
      Lease write, absl::Duration timeout = zk::kDefaultTimeout) const;
  void DowngradeAsync(Lease write, absl::Duration timeout,
                      zk::Done<absl::StatusOr<Lease>> done) const;

 private:
  zk::Errand<absl::StatusOr<Lease>> PlanDowngrade(Lease write,
                                                  absl::Duration timeout) const;

  const std::shared_ptr<zk::Session> session_;
  const std::string data_;
  const Lock read_;
  const Lock write_;
};

}  // namespace paddock::lock
