#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "paddock/zk/client.h"

namespace paddock::config {

inline constexpr size_t kMaxValueBytes = 512 * 1024;
inline constexpr int kHistoryLength =
    20;  // Versions kept before the present one.

struct Value {
  std::string data;
  int64_t version = 0;  // From 1, one more with each write.
  absl::Time written_at;

  bool operator==(const Value&) const = default;
};

// Versioned values, each under a key that is one znode name. Thread-safe.
//
// A write is applied at most once. After DEADLINE_EXCEEDED or CANCELLED it may
// or may not have been.
class Config {
 public:
  using Result = absl::StatusOr<Value>;

  explicit Config(const zk::Client& client, std::string root = "/config")
      : session_(client.session()), root_(std::move(root)) {}

  // Sees every write that has been answered. NOT_FOUND for a key never set.
  Result Get(const std::string& key,
             absl::Duration timeout = zk::kDefaultTimeout) const;
  absl::StatusOr<std::vector<std::string>> Keys(
      absl::Duration timeout = zk::kDefaultTimeout) const;
  // Newest first, starting with the present value.
  absl::StatusOr<std::vector<Value>> History(
      const std::string& key,
      absl::Duration timeout = zk::kDefaultTimeout) const;

  // These return the new version. Writing what is there already makes none.
  // With `if_version` they fail with ABORTED unless that is the present
  // version; 0 stands for a key never set.
  absl::StatusOr<int64_t> Set(
      const std::string& key, std::string data,
      std::optional<int64_t> if_version = std::nullopt,
      absl::Duration timeout = zk::kDefaultTimeout) const;
  // Writes the data of an earlier version as a new one.
  absl::StatusOr<int64_t> Rollback(
      const std::string& key, int64_t to_version,
      absl::Duration timeout = zk::kDefaultTimeout) const;

  void GetAsync(const std::string& key, absl::Duration timeout,
                zk::Done<Result> done, std::stop_token stop = {}) const;
  void SetAsync(const std::string& key, std::string data,
                std::optional<int64_t> if_version, absl::Duration timeout,
                zk::Done<absl::StatusOr<int64_t>> done,
                std::stop_token stop = {}) const;

  // Reports the present value or NOT_FOUND, then each change, on the client's
  // callback thread. Changes in quick succession may arrive as one.
  zk::Subscription Watch(const std::string& key,
                         std::function<void(Result)> on_change) const;

 private:
  std::shared_ptr<zk::Session> session_;
  std::string root_;
};

// The bytes of a file, or of each file in a folder, by name. Names that start
// with a dot are left out.
absl::StatusOr<std::map<std::string, std::string>> ReadFiles(
    const std::string& path);

}  // namespace paddock::config
