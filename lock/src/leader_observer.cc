#include <utility>

#include "lock/src/queue_order.h"
#include "paddock/lock/election.h"
#include "paddock/zk/path.h"
#include "paddock/zk/steps.h"

namespace paddock::lock {
namespace {

using Value = LeaderObserver::Value;

// Arms `watcher` on the leader's node alone, so that a new candidate wakes no
// observer; or, if there is none, on the directory.
zk::Flow<absl::StatusOr<Value>> ReadLeader(zk::Steps steps, std::string path,
                                           zk::Watcher watcher) {
  for (zk::Watcher on_directory;;) {
    const absl::StatusOr<std::vector<std::string>> children =
        co_await steps.List(path, on_directory);
    if (absl::IsNotFound(children.status())) {
      const absl::StatusOr<zk::Stat> directory =
          co_await steps.Exists(path, watcher);
      if (absl::IsNotFound(directory.status())) co_return Value();
      if (!directory.ok()) co_return directory.status();
      continue;
    }
    if (!children.ok()) co_return children.status();
    std::pair<int64_t, std::string> first(INT64_MAX, "");
    for (const std::string& name : *children) {
      if (const std::optional<int64_t> sequence = SequenceOf(name);
          sequence && *sequence < first.first)
        first = {*sequence, name};
    }
    if (first.second.empty()) {
      if (std::exchange(on_directory, watcher) != nullptr) co_return Value();
      continue;
    }
    const absl::StatusOr<zk::Node> node =
        co_await steps.Get(zk::JoinPath(path, first.second), watcher);
    if (absl::IsNotFound(node.status())) continue;
    if (!node.ok()) co_return node.status();
    const Value leader = Leader{node->data, {node->stat.czxid}};
    co_return leader;
  }
}

zk::Flow<bool> Follow(zk::Steps steps, std::string path,
                      std::shared_ptr<zk::Latest<Value>> latest,
                      std::function<void(Value)> notify) {
  std::optional<Value> known;
  for (int failures = 0;;) {
    const zk::Wakeup wakeup;
    const absl::StatusOr<Value> leader =
        co_await ReadLeader(steps, path, wakeup.watcher);
    if (!leader.ok()) {
      latest->Fail(leader.status());
      if (absl::IsCancelled(leader.status()) ||
          absl::IsInvalidArgument(leader.status()))
        co_return false;
      co_await steps.BackOff(++failures);
      continue;
    }
    if (!known || *known != *leader) {
      known.emplace(*leader);
      latest->Update([&leader](Value& value) { value = *leader; });
      notify(*leader);
    }
    co_await wakeup.event;
  }
}

}  // namespace

LeaderObserver::LeaderObserver(const zk::Client& client, std::string path,
                               std::function<void(Value)> on_change) {
  const zk::CallbackGate gate;
  subscription_ = zk::KeepRunning(
      client.session(), gate,
      Follow(
          zk::Steps(client.session()), std::move(path), latest_,
          zk::ToCallbackThread(*client.session(), gate, std::move(on_change))));
}

}  // namespace paddock::lock
