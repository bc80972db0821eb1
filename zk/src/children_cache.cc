#include "paddock/zk/children_cache.h"

#include <utility>

namespace paddock::zk {

ChildrenCache::ChildrenCache(const Client& client, std::string path,
                             std::function<void(ChildChanges)> on_change) {
  const std::shared_ptr<Session>& session = client.session();
  const CallbackGate gate;
  auto report = [latest = latest_, notify = ToCallbackThread(
                                       *session, gate, std::move(on_change))](
                    absl::StatusOr<ChildChanges> changes) {
    if (!changes.ok()) return latest->Fail(changes.status());
    latest->Update([&changes](Children& children) {
      for (const auto& [name, node] : *changes) {
        if (node) {
          children[name] = *node;
        } else {
          children.erase(name);
        }
      }
    });
    notify(*std::move(changes));
  };
  subscription_ =
      Subscription(session, gate, [session, path = std::move(path), report] {
        return std::make_shared<ChildrenFollower>(session, path, report);
      });
}

}  // namespace paddock::zk
