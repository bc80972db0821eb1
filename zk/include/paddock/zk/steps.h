#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "paddock/zk/flow.h"

namespace paddock::zk {

// A session's requests, for flows. Each waits for a link and goes out in call
// order, awaited or not; one that is dropped before there is a link is never
// sent. A read is resent until it has an answer. A write is sent once, and
// UNAVAILABLE means that its outcome is unknown.
class Steps {
 public:
  explicit Steps(std::shared_ptr<Session> session)
      : session_(std::move(session)) {}

  const std::shared_ptr<Session>& session() const { return session_; }

  // Steps that fail with ABORTED in any session but `id`.
  Steps OnlyIn(int64_t id) const;

  Pending<absl::StatusOr<Node>> Get(const std::string& path,
                                    const Watcher& watcher = nullptr) const;
  Pending<absl::StatusOr<Stat>> Exists(const std::string& path,
                                       const Watcher& watcher = nullptr) const;
  Pending<absl::StatusOr<std::vector<std::string>>> List(
      const std::string& path, const Watcher& watcher = nullptr) const;
  Pending<absl::Status> Sync(const std::string& path) const;

  // Missing parents are made, to last.
  Pending<absl::StatusOr<Created>> Create(const std::string& path,
                                          const std::string& data) const;
  // The parent must exist.
  Pending<absl::StatusOr<Created>> CreateEphemeral(
      const std::string& path, const std::string& data) const;
  Pending<absl::StatusOr<Stat>> Set(const std::string& path,
                                    const std::string& data,
                                    int32_t version = kAnyVersion) const;
  Pending<absl::Status> Delete(const std::string& path) const;

  // Creates the node unless it exists, whatever replies are lost.
  Flow<absl::Status> EnsureExists(std::string path,
                                  std::string data = "") const;
  // A read that sees every write answered before it, to any client.
  Flow<absl::StatusOr<Node>> GetLatest(std::string path) const;

  // Waits as long as the retry policy says.
  Pending<bool> BackOff(int failures) const;

 private:
  template <typename Result, typename Request>
  Pending<Result> Send(bool resend, Request request) const;

  std::shared_ptr<Session> session_;
  int64_t only_in_ = 0;
};

}  // namespace paddock::zk
