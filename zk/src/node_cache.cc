#include "paddock/zk/node_cache.h"

#include <utility>

#include "paddock/zk/standing_read.h"

namespace paddock::zk {

NodeCache::NodeCache(const Client& client, std::string path,
                     std::function<void(Value)> on_change) {
  const std::shared_ptr<Session>& session = client.session();
  const CallbackGate gate;
  auto report = [latest = latest_, first = true,
                 notify =
                     ToCallbackThread(*session, gate, std::move(on_change))](
                    absl::StatusOr<Node> node) mutable {
    if (!node.ok() && !absl::IsNotFound(node.status()))
      return latest->Fail(node.status());
    const Value now = node.ok() ? Value(*std::move(node)) : std::nullopt;
    bool changed = std::exchange(first, false);
    latest->Update([&](Value& known) {
      changed =
          changed || (known && now ? !known->SameRevision(*now) : known || now);
      known = now;
    });
    if (changed) notify(now);
  };
  subscription_ =
      Subscription(session, gate, [session, path = std::move(path), report] {
        return StandingRead<Node>::Start(session, path,
                                         IfMissing::kAwaitCreation, report);
      });
}

}  // namespace paddock::zk
