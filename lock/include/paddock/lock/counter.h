#pragma once

#include <cstdint>
#include <stop_token>
#include <string>

#include "paddock/zk/client.h"

namespace paddock::lock {

// A 64-bit number that starts at 0, stored as Curator's DistributedAtomicLong
// stores it. Thread-safe.
//
// A change is never applied twice. After UNAVAILABLE, DEADLINE_EXCEEDED or
// CANCELLED it may or may not have been applied.
class Counter {
 public:
  Counter(const zk::Client& client, std::string path)
      : session_(client.session()), path_(std::move(path)) {}

  absl::StatusOr<int64_t> Get(
      absl::Duration timeout = zk::kDefaultTimeout) const {
    return Add(0, timeout);
  }

  // Returns the new value. OUT_OF_RANGE if it would overflow.
  absl::StatusOr<int64_t> Add(int64_t delta,
                              absl::Duration timeout = zk::kDefaultTimeout,
                              std::stop_token stop = {}) const;
  void AddAsync(int64_t delta, absl::Duration timeout,
                zk::Done<absl::StatusOr<int64_t>> done,
                std::stop_token stop = {}) const;

  // ABORTED if the value is not `expected`.
  absl::Status CompareAndSet(
      int64_t expected, int64_t value,
      absl::Duration timeout = zk::kDefaultTimeout) const;

 private:
  const std::shared_ptr<zk::Session> session_;
  const std::string path_;
};

}  // namespace paddock::lock
