#include "paddock/zk/steps.h"

#include <utility>

#include "zk/src/operation.h"

namespace paddock::zk {
namespace {

template <typename Result>
struct Step {
  void Attempt(const std::shared_ptr<Step>& self) {
    session->WhenConnected([this, self] {
      if (interest.expired()) return;
      if (only_in != 0 && only_in != session->id())
        return sink(absl::AbortedError("the ZooKeeper session has ended"));
      request(*session, [this, self](Result result) {
        resend&& absl::IsUnavailable(StatusOf(result))
            ? Attempt(self)
            : sink(std::move(result));
      });
    });
  }

  std::shared_ptr<Session> session;
  int64_t only_in = 0;
  bool resend = false;
  std::function<void(Session&, Done<Result>)> request;
  std::weak_ptr<void> interest;
  std::function<void(Result)> sink;
};

Flow<absl::Status> CreateUntilAnswered(Steps steps, std::string path,
                                       std::string data) {
  while (true) {
    const absl::StatusOr<Created> created = co_await steps.Create(path, data);
    if (absl::IsAlreadyExists(created.status())) co_return absl::OkStatus();
    if (!absl::IsUnavailable(created.status())) co_return created.status();
  }
}

Flow<absl::StatusOr<Node>> SyncAndGet(Steps steps, std::string path) {
  const absl::Status synced = co_await steps.Sync(path);
  if (!synced.ok()) co_return synced;
  co_return co_await steps.Get(path);
}

}  // namespace

template <typename Result, typename Request>
Pending<Result> Steps::Send(bool resend, Request request) const {
  Pending<Result> pending;
  const auto step = std::make_shared<Step<Result>>(
      Step<Result>{session_, only_in_, resend, std::move(request),
                   pending.interest(), pending.Sink()});
  step->Attempt(step);
  return pending;
}

Steps Steps::OnlyIn(int64_t id) const {
  Steps pinned = *this;
  pinned.only_in_ = id;
  return pinned;
}

Pending<absl::StatusOr<Node>> Steps::Get(const std::string& path,
                                         const Watcher& watcher) const {
  return Send<absl::StatusOr<Node>>(true, [=](Session& session, auto done) {
    session.Get(path, watcher, std::move(done));
  });
}

Pending<absl::StatusOr<Stat>> Steps::Exists(const std::string& path,
                                            const Watcher& watcher) const {
  return Send<absl::StatusOr<Stat>>(true, [=](Session& session, auto done) {
    session.Exists(path, watcher, std::move(done));
  });
}

Pending<absl::StatusOr<std::vector<std::string>>> Steps::List(
    const std::string& path, const Watcher& watcher) const {
  return Send<absl::StatusOr<std::vector<std::string>>>(
      true, [=](Session& session, auto done) {
        session.List(path, watcher, std::move(done));
      });
}

Pending<absl::Status> Steps::Sync(const std::string& path) const {
  return Send<absl::Status>(true, [=](Session& session, auto done) {
    session.Sync(path, std::move(done));
  });
}

Pending<absl::StatusOr<Created>> Steps::Create(const std::string& path,
                                               const std::string& data) const {
  return Send<absl::StatusOr<Created>>(false, [=](Session& session, auto done) {
    session.Create(
        {.path = path, .data = data, .parents = Parents::kPersistent},
        std::move(done));
  });
}

Pending<absl::StatusOr<Created>> Steps::CreateEphemeral(
    const std::string& path, const std::string& data) const {
  return Send<absl::StatusOr<Created>>(false, [=](Session& session, auto done) {
    session.Create(
        {.path = path, .data = data, .lifetime = Lifetime::kEphemeral},
        std::move(done));
  });
}

Pending<absl::StatusOr<Stat>> Steps::Set(const std::string& path,
                                         const std::string& data,
                                         int32_t version) const {
  return Send<absl::StatusOr<Stat>>(false, [=](Session& session, auto done) {
    session.Set(path, data, version, std::move(done));
  });
}

Pending<absl::Status> Steps::Delete(const std::string& path) const {
  return Send<absl::Status>(false, [=](Session& session, auto done) {
    session.Delete(path, kAnyVersion, std::move(done));
  });
}

Flow<absl::Status> Steps::EnsureExists(std::string path,
                                       std::string data) const {
  return CreateUntilAnswered(*this, std::move(path), std::move(data));
}

Flow<absl::StatusOr<Node>> Steps::GetLatest(std::string path) const {
  return SyncAndGet(*this, std::move(path));
}

Pending<bool> Steps::BackOff(int failures) const {
  Pending<bool> pending;
  session_->loop().PostAfter(session_->options().retry.Delay(failures),
                             [sink = pending.Sink()] { sink(true); });
  return pending;
}

}  // namespace paddock::zk
