#include "paddock/zk/protected_create.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "paddock/zk/guaranteed_delete.h"
#include "paddock/zk/path.h"
#include "paddock/zk/unique_id.h"

namespace paddock::zk {

std::shared_ptr<ProtectedCreate> ProtectedCreate::Start(
    std::shared_ptr<Session> session, NewNode node,
    Done<absl::StatusOr<Created>> done) {
  auto self = std::make_shared<ProtectedCreate>(
      std::move(session), std::move(node), std::move(done));
  self->first_link_ = self->session_->WhenConnected([self] { self->Create(); });
  return self;
}

ProtectedCreate::ProtectedCreate(std::shared_ptr<Session> session, NewNode node,
                                 Done<absl::StatusOr<Created>> done)
    : session_(std::move(session)),
      mark_(absl::StrCat("_c_", UniqueId(), "-")),
      node_(std::move(node)),
      done_(std::move(done)) {
  // Without a slash this marks the front, and the path stays as invalid as it
  // was.
  node_.path.insert(node_.path.rfind('/') + 1, mark_);
}

void ProtectedCreate::Abandon() {
  done_ = nullptr;
  session_->CancelWait(first_link_);
}

void ProtectedCreate::Create() {
  ++attempts_;
  session_->Create(
      node_, [self = shared_from_this()](absl::StatusOr<Created> created) {
        if (absl::IsUnavailable(created.status())) {
          self->Search();
        } else {
          self->Finish(std::move(created));
        }
      });
}

void ProtectedCreate::Search() {
  session_->WhenConnected([self = shared_from_this()] {
    // The new server may lag behind the one that took the create. If the sync
    // loses its link, a listing that was queued meanwhile proves nothing.
    const std::string parent = ParentOf(self->node_.path);
    self->session_->Sync(parent, [self, parent](const absl::Status& synced) {
      if (!synced.ok()) return self->OnListing(synced);
      self->session_->List(parent, nullptr, [self](const auto& children) {
        self->OnListing(children);
      });
    });
  });
}

void ProtectedCreate::OnListing(
    const absl::StatusOr<std::vector<std::string>>& children) {
  if (absl::IsUnavailable(children.status())) return Search();
  if (absl::IsNotFound(children.status())) return OnAbsent();
  if (!children.ok()) return Finish(children.status());
  for (const std::string& name : *children) {
    if (absl::StartsWith(name, mark_))
      return Inspect(JoinPath(ParentOf(node_.path), name));
  }
  OnAbsent();
}

void ProtectedCreate::Inspect(const std::string& path) {
  session_->Exists(
      path, nullptr,
      [this, self = shared_from_this(),
       path](const absl::StatusOr<Stat>& stat) {
        if (absl::IsUnavailable(stat.status()) ||
            absl::IsNotFound(stat.status()))
          return Search();
        if (!stat.ok()) return Finish(stat.status());
        if (node_.lifetime == Lifetime::kEphemeral) {
          if (stat->ephemeral_owner != session_->id()) {
            // Left by our last session, it could vanish at any moment.
            return GuaranteedDelete(
                session_, path, [self](const absl::Status& deleted) {
                  deleted.ok() ? self->Search() : self->Finish(deleted);
                });
          }
          session_->SettleLostCreate(node_.path, path);
        }
        Finish(Created{path, *stat});
      });
}

void ProtectedCreate::OnAbsent() {
  session_->SettleLostCreate(node_.path, "");
  if (!done_) return;
  if (attempts_ < session_->options().retry.max_attempts) return Create();
  Finish(absl::UnavailableError(absl::StrCat(
      "cannot create a node in ", ParentOf(node_.path),
      ": the link to ZooKeeper failed on each of ", attempts_, " attempts")));
}

void ProtectedCreate::Finish(absl::StatusOr<Created> result) {
  if (done_) {
    std::exchange(done_, nullptr)(std::move(result));
  } else if (result.ok()) {
    GuaranteedDelete(session_, result->path);
  }
}

}  // namespace paddock::zk
