#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "paddock/lock/lock.h"
#include "paddock/zk/latest.h"

namespace paddock::lock {

// One spell as the leader.
struct Term {
  FencingToken token;    // Higher than that of every earlier term.
  std::stop_token over;  // Fires on a loss, a resignation or a withdrawal.
};

// The callbacks run in turn on the candidate's own thread. They may block, but
// must return once the term is over, and may not destroy the candidate.
struct CandidateOptions {
  std::string data;  // What observers see: Curator's participant id.
  // Runs first in a term, while nobody is active. An error gives the term up.
  std::function<absl::Status(const Term&)> catch_up;
  std::function<void(const Term&)> on_active;
  // After each term that was active. Unless the lock was lost, nobody else is
  // elected before it returns.
  std::function<void(const absl::Status& why)> on_standby;
};

// Stands in an election for as long as it lives, and again at the back of the
// queue after each term. It shares its path with Curator's LeaderLatch.
// Thread-safe.
class Candidate {
 public:
  Candidate(const zk::Client& client, const std::string& path,
            CandidateOptions options = {});

  // Consults the clock, so it is right even straight after a freeze.
  bool IsLeader() const;

  // Fails early if it cannot stand, as with a bad path or a closed client.
  absl::StatusOr<Term> AwaitLeadership(
      absl::Duration timeout = absl::InfiniteDuration(),
      const std::stop_token& stop = {}) const;

  // Ends the present term, if there is one. Does not wait.
  void Resign();

 private:
  void Stand(const std::stop_token& withdrawn);
  absl::Status Lead(Lease lease, const std::stop_token& withdrawn);
  bool IsActive() const;  // Needs mutex_.

  const zk::RetryPolicy retry_;
  const CandidateOptions options_;
  const Lock lock_;
  mutable std::mutex mutex_;  // Guards the next three.
  mutable std::condition_variable_any changed_;
  const Lease* active_ = nullptr;
  std::stop_source term_;
  absl::Status failure_;
  std::jthread thread_;
};

struct Leader {
  std::string data;
  FencingToken term;

  bool operator==(const Leader&) const = default;
};

// Follows an election without standing. What it shows may lag, and stays as it
// was while ZooKeeper is away. Thread-safe.
class LeaderObserver {
 public:
  using Value = std::optional<Leader>;  // Empty while nobody stands.

  // `on_change` runs on the client's callback thread.
  LeaderObserver(const zk::Client& client, std::string path,
                 std::function<void(Value)> on_change = nullptr);

  // Waits only until the election has been read once.
  absl::StatusOr<Value> Get(
      absl::Duration timeout = zk::kDefaultTimeout) const {
    return latest_->Get(timeout);
  }

 private:
  std::shared_ptr<zk::Latest<Value>> latest_ =
      std::make_shared<zk::Latest<Value>>();
  zk::Subscription subscription_;
};

}  // namespace paddock::lock
