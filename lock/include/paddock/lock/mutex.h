#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "paddock/lock/lease.h"
#include "paddock/zk/client.h"

namespace paddock::lock {

// A step of one node through the queue.
struct QueueEvent {
  enum class Kind : uint8_t { kCreated, kWoken, kWaitsFor, kHolds };
  Kind kind;
  std::string node;
  std::string blocker;  // With kWaitsFor.
};

struct MutexOptions {
  // Stored in the lock node, for whoever inspects the queue.
  std::string data;
  // Callers of one Mutex object share one node and pass the lock on in memory.
  // False gives every grant a node of its own.
  bool hand_over = true;
  // Once another session waits, hand-overs stop when the node has been at the
  // head of the queue for this long.
  absl::Duration turn = absl::Milliseconds(10);
  // Keeps the node after a release, until another session asks for the lock.
  // That session's first TryAcquire then fails, though the lock was idle.
  bool retain = false;
  // ZooKeeper removes the lock's directory when it has been empty for a while.
  // Keep it if kazoo shares the lock.
  bool keep_directory = false;
  // For logs and teaching. Runs on the client's callback thread.
  std::function<void(const QueueEvent&)> observer;
};

class SharedNode;

// A fair lock across processes, not reentrant, which excludes Curator's
// InterProcessMutex on the same path too. Thread-safe. A waiter outlasts a lost
// link, and rejoins at the back after an expiry.
//
// An acquire that fails leaves no node behind, and reports:
//   DEADLINE_EXCEEDED  the timeout passed
//   ABORTED            a try found the lock taken
//   CANCELLED          the stop token fired, or the Mutex or client is gone
//   UNAVAILABLE        a try had no link, or the link failed on every attempt
//   or a refusal by ZooKeeper, such as INVALID_ARGUMENT for a bad path.
class Mutex {
 public:
  Mutex(const zk::Client& client, std::string path, MutexOptions options = {});
  // Cancels the waiters. A lease stays good until it is released.
  ~Mutex();
  Mutex(const Mutex&) = delete;
  Mutex& operator=(const Mutex&) = delete;

  // Waits for ZooKeeper's answer, but not for a holder.
  absl::StatusOr<Lease> TryAcquire();

  // A timeout of zero or less is a try. In a callback it holds up the client's
  // other callbacks, so it is refused with FAILED_PRECONDITION if an
  // AcquireAsync of this Mutex is ahead of it.
  absl::StatusOr<Lease> Acquire(
      absl::Duration timeout = absl::InfiniteDuration(),
      std::stop_token stop = {});

  // Takes no thread. `done` runs exactly once, on the client's callback thread.
  void AcquireAsync(absl::Duration timeout,
                    zk::Done<absl::StatusOr<Lease>> done,
                    std::stop_token stop = {});

 private:
  const std::shared_ptr<SharedNode> node_;
};

}  // namespace paddock::lock
