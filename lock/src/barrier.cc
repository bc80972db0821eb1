#include "paddock/lock/barrier.h"

#include <utility>

#include "paddock/zk/steps.h"

namespace paddock::lock {
namespace {

zk::Flow<absl::Status> TakeDown(zk::Steps steps, std::string path) {
  const absl::Status deleted = co_await steps.Delete(path);
  co_return absl::IsNotFound(deleted) ? absl::OkStatus() : deleted;
}

zk::Flow<absl::Status> Pass(zk::Steps steps, std::string path) {
  // A follower might not have seen the barrier go up.
  const absl::Status synced = co_await steps.Sync(path);
  if (!synced.ok()) co_return synced;
  for (int64_t raised_at = 0;;) {
    const zk::Wakeup wakeup;
    const absl::StatusOr<zk::Node> node =
        co_await steps.Get(path, wakeup.watcher);
    if (absl::IsNotFound(node.status())) co_return absl::OkStatus();
    if (!node.ok()) co_return node.status();
    if (raised_at != 0 && raised_at != node->stat.czxid)
      co_return absl::OkStatus();
    raised_at = node->stat.czxid;
    co_await wakeup.event;
  }
}

}  // namespace

absl::Status Barrier::Raise(absl::Duration timeout) const {
  return zk::Errand<absl::Status>{session_, "raise the barrier " + path_,
                                  zk::Steps(session_).EnsureExists(path_),
                                  timeout}
      .Await();
}

absl::Status Barrier::Lower(absl::Duration timeout) const {
  return zk::Errand<absl::Status>{session_, "lower the barrier " + path_,
                                  TakeDown(zk::Steps(session_), path_), timeout}
      .Await();
}

absl::Status Barrier::Wait(absl::Duration timeout, std::stop_token stop) const {
  return PlanWait(timeout, std::move(stop)).Await();
}

void Barrier::WaitAsync(absl::Duration timeout, zk::Done<absl::Status> done,
                        std::stop_token stop) const {
  PlanWait(timeout, std::move(stop)).Then(std::move(done));
}

zk::Errand<absl::Status> Barrier::PlanWait(absl::Duration timeout,
                                           std::stop_token stop) const {
  return {session_, "pass the barrier " + path_,
          Pass(zk::Steps(session_), path_), timeout, std::move(stop)};
}

}  // namespace paddock::lock
