#pragma once

#include <memory>
#include <string>
#include <vector>

#include "paddock/zk/session.h"

namespace paddock::zk {

// A create that leaves no orphan and no duplicate when its reply is lost. The
// node's name gets Curator's prefix "_c_<uuid>-", by which it is found again.
// Used on the session's loop.
class ProtectedCreate : public std::enable_shared_from_this<ProtectedCreate> {
 public:
  // Sends the create inside this call if the link is up. An ephemeral node
  // that `done` reports belongs to the current session.
  static std::shared_ptr<ProtectedCreate> Start(
      std::shared_ptr<Session> session, NewNode node,
      Done<absl::StatusOr<Created>> done);
  ProtectedCreate(std::shared_ptr<Session> session, NewNode node,
                  Done<absl::StatusOr<Created>> done);

  // Unless `done` has run: it never will, and any node made is deleted.
  void Abandon();

 private:
  void Create();
  void Search();
  void OnListing(const absl::StatusOr<std::vector<std::string>>& children);
  void Inspect(const std::string& path);
  void OnAbsent();
  void Finish(absl::StatusOr<Created> result);

  const std::shared_ptr<Session> session_;
  const std::string mark_;
  NewNode node_;
  Done<absl::StatusOr<Created>> done_;  // Null once finished or abandoned.
  Session::WaitId first_link_ = 0;
  int attempts_ = 0;
};

}  // namespace paddock::zk
