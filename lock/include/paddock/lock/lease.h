#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"

namespace paddock::lock {

// Rises with every exclusive grant of one lock, for the life of ZooKeeper's
// data. A store that refuses a token lower than one it has seen is safe from a
// holder that stalled.
struct FencingToken {
  int64_t czxid = 0;  // Of the lock node.
  int64_t grant = 0;  // Counts the grants on that node, from 0.

  std::string ToString() const;  // "czxid.grant"
  auto operator<=>(const FencingToken&) const = default;
};

class Grant;

// The right to work under a lock, until it is released or lost. It is lost when
// the session can no longer be trusted or its node is deleted, and never comes
// back. Any thread may use or release it.
//
// Its callbacks run on the client's alarm thread. Each is called at most once,
// and at once if the event has already happened. Release() drops those not yet
// due, but does not wait for one that is.
class [[nodiscard]] Lease {
 public:
  explicit Lease(std::shared_ptr<Grant> grant);
  Lease(Lease&& other) noexcept;
  Lease& operator=(Lease&& other) noexcept;
  ~Lease() { Release(); }

  // Consults the clock, so it is right even straight after a freeze. No I/O.
  bool held() const;
  FencingToken token() const { return token_; }
  // For a MultiLock: the token of one part. Empty if `path` is none.
  std::optional<FencingToken> token(const std::string& path) const;
  std::string node() const;  // The path of its node.
  void OnLoss(absl::AnyInvocable<void(absl::Status why)> callback);

  // Whether somebody else is known to wait for the lock.
  bool wanted() const;
  // Looks out for such a waiter.
  void OnWanted(absl::AnyInvocable<void()> callback);

  // Somebody has called RequestRevoke. The lock is held until it is released.
  void OnRevoke(absl::AnyInvocable<void()> callback);

  // Another lease on the same grant, which ends when all are released. Only
  // then are their callbacks dropped. ABORTED unless this one is held.
  absl::StatusOr<Lease> Reenter() const;

  // Does not wait for ZooKeeper. Does nothing the second time.
  void Release();

 private:
  std::shared_ptr<Grant> grant_;
  FencingToken token_;
  std::atomic<bool> open_ = false;  // Not released, nor moved from.
};

}  // namespace paddock::lock
