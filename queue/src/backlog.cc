#include "queue/src/backlog.h"

#include <utility>

#include "paddock/zk/errand.h"
#include "queue/src/layout.h"

namespace paddock::queue {
namespace {

constexpr size_t kSequenceDigits = 10;
constexpr absl::Duration kPauseAfterRefusal = absl::Seconds(1);

}  // namespace

template <typename Step>
auto Backlog::IfAlive(const Step& step) {
  return [weak = weak_from_this(), step](const auto&... arguments) {
    if (const auto self = weak.lock()) step(arguments...);
  };
}

std::string Backlog::PathOf(const Pick& pick) const {
  return zk::JoinPath(LanePath(path, pick.priority), pick.name);
}

zk::Flow<absl::StatusOr<Backlog::Pick>> Backlog::Next(bool wait) {
  while (true) {
    bool unsure = false;  // A higher lane may hold something.
    for (int priority = kMaxPriority; priority >= 0; --priority) {
      Lane& lane = lanes_[priority];
      if (!lane.failure.ok())
        co_return std::exchange(lane.failure, absl::OkStatus());
      if (lane.free.empty()) {
        if (lane.stale && !lane.listing) List(priority);
        unsure = unsure || lane.listing;
        continue;
      }
      if (unsure) break;
      Pick pick;
      pick.priority = priority;
      pick.name = lane.free.extract(lane.free.begin()).value().second;
      lane.out[pick.name];
      co_return pick;
    }
    if (!wait && !unsure && checks_ == 0)
      co_return absl::NotFoundError("the queue " + path + " has no free item");
    const zk::Pending<bool> changed;
    const zk::Slot<bool> slot = zk::MakeSlot<bool>(changed.Sink());
    changes_.Connect(slot);
    co_await changed;
  }
}

void Backlog::List(int priority) {
  Lane& lane = lanes_[priority];
  lane.stale = false;
  lane.listing = true;
  lane.watcher = zk::MakeSlot<zk::WatchEvent>(
      IfAlive([this, priority](zk::WatchEvent /*event*/) {
        lanes_[priority].stale = true;
        WakeAll();
      }));
  steps.session()->WhenConnected(IfAlive([this, priority] {
    steps.session()->List(LanePath(path, priority), lanes_[priority].watcher,
                          IfAlive([this, priority](const auto& names) {
                            OnListing(priority, names);
                          }));
  }));
}

void Backlog::OnListing(int priority,
                        const absl::StatusOr<std::vector<std::string>>& names) {
  Lane& lane = lanes_[priority];
  const auto finish = [this, &lane](const absl::Status& status, bool stale) {
    lane.listing = false;
    lane.stale = lane.stale || stale;
    if (!absl::IsUnavailable(status) && !absl::IsNotFound(status))
      lane.failure = status;
    WakeAll();
  };
  if (absl::IsNotFound(names.status())) {
    return steps.session()->Exists(
        LanePath(path, priority), lane.watcher,
        IfAlive([finish](const absl::StatusOr<zk::Stat>& stat) {
          finish(stat.status(), !absl::IsNotFound(stat.status()));
        }));
  }
  if (names.ok()) {
    for (const std::string& name : *names) {
      if (!lane.out.contains(name)) Offer({priority, name});
    }
  }
  finish(names.status(), !names.ok());
}

void Backlog::Offer(const Pick& pick) {
  const size_t digits =
      pick.name.size() - std::min(pick.name.size(), kSequenceDigits);
  lanes_[pick.priority].free.emplace(pick.name.substr(digits), pick.name);
}

void Backlog::GiveBack(const Pick& pick) {
  const auto offer = [this, pick] {
    Forget(pick);
    Offer(pick);
    WakeAll();
  };
  lanes_[pick.priority].out[pick.name] = zk::MakeSlot<zk::WatchEvent>(
      IfAlive([offer](zk::WatchEvent /*event*/) { offer(); }));
  ++checks_;
  steps.session()->WhenConnected(IfAlive([this, pick, offer] {
    steps.session()->Get(
        ClaimPath(PathOf(pick)), lanes_[pick.priority].out[pick.name],
        IfAlive([this, pick, offer](const absl::StatusOr<zk::Node>& claim) {
          --checks_;
          if (absl::IsNotFound(claim.status()) ||
              absl::IsUnavailable(claim.status()))
            return offer();
          if (!claim.ok())
            steps.session()->loop().PostAfter(
                kPauseAfterRefusal, IfAlive([this, pick, offer] {
                  if (lanes_[pick.priority].out.contains(pick.name)) offer();
                }));
          WakeAll();
        }));
  }));
}

void Backlog::GiveBackAfter(const Pick& pick, zk::Flow<absl::Status> first) {
  ++checks_;
  zk::Errand<absl::Status>{steps.session(), "", std::move(first)}.Start(
      IfAlive([this, pick](const absl::Status& /*ended*/) {
        --checks_;
        GiveBack(pick);
      }));
}

void Backlog::WakeAll() { changes_.Emit(true); }

}  // namespace paddock::queue
