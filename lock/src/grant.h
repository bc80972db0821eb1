#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "paddock/lock/lease.h"

namespace paddock::lock {

// A recipe's side of a Lease. Thread-safe.
class Grant {
 public:
  virtual ~Grant() = default;

  virtual FencingToken token() const = 0;
  virtual std::optional<FencingToken> token(const std::string& path) const = 0;
  virtual std::string node() const = 0;
  virtual bool Held() = 0;
  virtual bool Wanted() = 0;
  virtual void OnLoss(absl::AnyInvocable<void(absl::Status)> callback) = 0;
  virtual void OnWanted(absl::AnyInvocable<void()> callback) = 0;
  virtual void OnRevoke(absl::AnyInvocable<void()> callback) = 0;
  virtual void Release() = 0;

  std::atomic<int> leases = 0;  // Those not yet released.
};

}  // namespace paddock::lock
