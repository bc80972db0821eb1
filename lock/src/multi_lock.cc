#include "paddock/lock/multi_lock.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "lock/src/grant.h"
#include "lock/src/take.h"

namespace paddock::lock {
namespace {

class JointGrant final : public Grant {
 public:
  JointGrant(std::vector<std::string> paths, std::vector<Lease> parts)
      : paths_(std::move(paths)), parts_(std::move(parts)) {}

  FencingToken token() const override { return parts_.front().token(); }
  std::optional<FencingToken> token(const std::string& path) const override {
    const auto at = std::ranges::find(paths_, path);
    if (at == paths_.end()) return std::nullopt;
    return parts_[at - paths_.begin()].token();
  }
  std::string node() const override { return parts_.front().node(); }

  bool Held() override { return std::ranges::all_of(parts_, &Lease::held); }
  bool Wanted() override { return std::ranges::any_of(parts_, &Lease::wanted); }
  void OnLoss(absl::AnyInvocable<void(absl::Status)> callback) override {
    OnAny(&Lease::OnLoss, std::move(callback));
  }
  void OnWanted(absl::AnyInvocable<void()> callback) override {
    OnAny(&Lease::OnWanted, std::move(callback));
  }
  void OnRevoke(absl::AnyInvocable<void()> callback) override {
    OnAny(&Lease::OnRevoke, std::move(callback));
  }

  void Release() override {
    for (Lease& part : parts_) part.Release();
  }

 private:
  // The parts share a client, and so one alarm thread.
  template <typename Callback>
  void OnAny(void (Lease::*subscribe)(Callback), Callback callback) {
    const auto once = std::make_shared<Callback>(std::move(callback));
    for (Lease& part : parts_) {
      (part.*subscribe)([once](const auto&... why) {
        if (*once) std::exchange(*once, nullptr)(why...);
      });
    }
  }

  const std::vector<std::string> paths_;
  std::vector<Lease> parts_;
};

std::vector<Lock> MutexesAt(const zk::Client& client,
                            const std::vector<std::string>& paths) {
  std::vector<Lock> mutexes;
  for (const std::string& path : std::set(paths.begin(), paths.end()))
    mutexes.push_back(QueueLock(client.session(), path, {}, {}));
  return mutexes;
}

std::vector<std::string> PathsOf(const std::vector<Lock>& parts) {
  std::vector<std::string> paths(parts.size());
  std::ranges::transform(parts, paths.begin(), &Lock::path);
  return paths;
}

}  // namespace

MultiLock::MultiLock(const zk::Client& client,
                     const std::vector<std::string>& paths)
    : MultiLock(client, MutexesAt(client, paths)) {}

MultiLock::MultiLock(const zk::Client& client, std::vector<Lock> parts)
    : Lock(Join(client.session(), std::move(parts))) {}

Lock MultiLock::Join(const std::shared_ptr<zk::Session>& session,
                     std::vector<Lock> parts) {
  std::ranges::sort(parts, {}, &Lock::path);
  return {session, absl::StrJoin(PathsOf(parts), " and "),
          [session, parts](bool only_try) {
            return TakeAll(session, parts, only_try);
          }};
}

Lock::Attempt MultiLock::TakeAll(std::shared_ptr<zk::Session> session,
                                 std::vector<Lock> parts, bool only_try) {
  const bool foreign = std::ranges::any_of(
      parts, [&](const Lock& part) { return part.session_ != session; });
  if (parts.empty() || foreign ||
      std::ranges::adjacent_find(parts, {}, &Lock::path) != parts.end())
    co_return absl::InvalidArgumentError(
        "a multi-lock needs one or more locks of its own client, on different "
        "paths");
  std::vector<Lease> leases;
  while (leases.size() < parts.size()) {
    absl::StatusOr<Lease> lease =
        co_await parts[leases.size()].attempt_(only_try);
    if (!lease.ok()) co_return std::move(lease);
    leases.push_back(*std::move(lease));
    // A part that was lost meanwhile must be taken again, and in order.
    if (!std::ranges::all_of(leases, &Lease::held)) leases.clear();
  }
  co_return Lease(
      std::make_shared<JointGrant>(PathsOf(parts), std::move(leases)));
}

}  // namespace paddock::lock
