#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "paddock/zk/client.h"

namespace paddock::queue {

inline constexpr int kMaxPriority = 9;
inline constexpr int kMaxDepth =
    10'000;  // Of each priority, and of the dead letters.
inline constexpr size_t kMaxItemBytes = 64 * 1024;

struct Item {
  std::string id;
  std::string data;
};

class Claim;

// An item that this consumer alone has, until it acknowledges it. If it is
// destroyed first, or the session ends, the item is delivered again.
class [[nodiscard]] Delivery {
 public:
  Delivery(std::shared_ptr<Claim> claim, Item item, int attempt);
  Delivery(Delivery&&) noexcept = default;
  Delivery& operator=(Delivery&&) noexcept = default;

  const std::string& id() const { return item_.id; }
  const std::string& data() const { return item_.data; }
  int attempt() const { return attempt_; }  // From 1.

  // False, for good, once somebody else might get the item. No I/O.
  bool held() const;
  // Runs on the client's alarm thread; at once if it is lost already.
  void OnLoss(absl::AnyInvocable<void(absl::Status why)> callback);

  // Removes the item. After any error it may be delivered again.
  absl::Status Ack(absl::Duration timeout = zk::kDefaultTimeout);
  void AckAsync(absl::Duration timeout, zk::Done<absl::Status> done);

 private:
  std::shared_ptr<Claim> claim_;
  Item item_;
  int attempt_;
};

struct QueueOptions {
  // An item that has been delivered this often becomes a dead letter.
  int max_attempts = 5;
  // Lower than kMaxDepth, to push back on producers sooner.
  int max_depth = kMaxDepth;
};

struct Depth {
  int64_t items = 0;  // Waiting or claimed.
  int64_t dead = 0;
};

class Backlog;

// Delivers each item at least once: higher priorities first, and the oldest
// first within each. Thread-safe. Consumers in one process should share an
// object, so that they do not compete for the same item.
class WorkQueue {
 public:
  WorkQueue(const zk::Client& client, const std::string& path,
            QueueOptions options = {});
  ~WorkQueue();
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;

  // Returns the item's id. RESOURCE_EXHAUSTED if its priority, or the dead
  // letters, are at the bound.
  absl::StatusOr<std::string> Put(
      std::string data, int priority = 0,
      absl::Duration timeout = zk::kDefaultTimeout) const;
  void PutAsync(std::string data, int priority, absl::Duration timeout,
                zk::Done<absl::StatusOr<std::string>> done,
                std::stop_token stop = {}) const;

  // A timeout of zero or less does not wait for an item: NOT_FOUND if none is
  // free.
  absl::StatusOr<Delivery> Take(
      absl::Duration timeout = absl::InfiniteDuration(),
      std::stop_token stop = {}) const;
  void TakeAsync(absl::Duration timeout,
                 zk::Done<absl::StatusOr<Delivery>> done,
                 std::stop_token stop = {}) const;

  absl::StatusOr<Depth> Measure(
      absl::Duration timeout = zk::kDefaultTimeout) const;
  absl::StatusOr<std::vector<Item>> DeadLetters(
      absl::Duration timeout = zk::kDefaultTimeout) const;
  absl::Status DiscardDeadLetter(
      const std::string& id,
      absl::Duration timeout = zk::kDefaultTimeout) const;

 private:
  std::shared_ptr<Backlog> backlog_;
};

}  // namespace paddock::queue
