#include "lock/src/take.h"

#include <utility>

#include "absl/cleanup/cleanup.h"

namespace paddock::lock {

Lock::Attempt Take(std::shared_ptr<SharedNode> node, bool only_try) {
  const zk::Pending<absl::StatusOr<Lease>> result;
  const auto waiter = std::make_shared<Waiter>();
  waiter->only_try = only_try;
  waiter->deliver = [session = node->session(),
                     sink = result.Sink()](absl::StatusOr<Lease> lease) {
    session->loop().Post(
        [sink, lease = std::move(lease)]() mutable { sink(std::move(lease)); });
  };
  const absl::Cleanup dismiss = [&] {
    node->Dismiss(*waiter, absl::CancelledError());
  };
  node->Enqueue(waiter);
  co_return co_await result;
}

Lock QueueLock(const std::shared_ptr<zk::Session>& session,
               const std::string& path, const Rule& rule,
               const MutexOptions& options) {
  return {session, path, [=](bool only_try) {
            return Take(
                std::make_shared<SharedNode>(session, path, options, rule),
                only_try);
          }};
}

}  // namespace paddock::lock
