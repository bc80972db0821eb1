// As in Curator, a contender first takes the mutex PATH/locks, and only then
// queues under PATH/leases. Curator counts every node there, waiting or not, so
// two that waited there at once could deadlock.

#include "paddock/lock/semaphore.h"

#include <utility>

#include "lock/src/take.h"
#include "paddock/zk/path.h"
#include "paddock/zk/steps.h"

namespace paddock::lock {
namespace {

struct Pool {
  std::shared_ptr<SharedNode> gate;
  std::string leases;
  MutexOptions options;
  Rule rule;
};

// Lets a try wait out others that only pass through the gate. It gives up once
// the permits are all taken, which is when somebody may stay there.
Lock::Attempt PassGate(std::shared_ptr<Pool> pool, bool only_try) {
  const zk::Steps steps(pool->gate->session());
  for (int failures = 1;; ++failures) {
    absl::StatusOr<Lease> gate = co_await Take(pool->gate, only_try);
    if (!only_try || !absl::IsAborted(gate.status())) co_return std::move(gate);
    const absl::StatusOr<zk::Stat> leases = co_await steps.Exists(pool->leases);
    if (leases.ok() && leases->child_count >= pool->rule.permits)
      co_return absl::AbortedError("the lock " + pool->leases + " is taken");
    co_await steps.BackOff(1 + (failures / 4));
  }
}

Lock::Attempt TakePermit(std::shared_ptr<Pool> pool, bool only_try) {
  if (pool->rule.permits < 1)
    co_return absl::InvalidArgumentError("a semaphore needs at least 1 permit");
  const std::shared_ptr<zk::Session>& session = pool->gate->session();
  while (true) {
    absl::StatusOr<Lease> gate = co_await PassGate(pool, only_try);
    if (!gate.ok()) co_return std::move(gate);
    // Whichever comes first: the permit, or the loss of the gate.
    const zk::Pending<std::optional<absl::StatusOr<Lease>>> first;
    gate->OnLoss([session, sink = first.Sink()](const absl::Status& /*why*/) {
      session->loop().Post([sink] { sink(std::nullopt); });
    });
    Lock::Attempt take =
        Take(std::make_shared<SharedNode>(session, pool->leases, pool->options,
                                          pool->rule),
             only_try);
    take.Start([session, sink = first.Sink()](absl::StatusOr<Lease> permit) {
      session->loop().Post([sink, permit = std::move(permit)]() mutable {
        sink(std::move(permit));
      });
    });
    std::optional<absl::StatusOr<Lease>> permit = co_await first;
    if (permit) co_return *std::move(permit);
  }
}

auto Attempts(const zk::Client& client, const std::string& path, int permits,
              const std::string& data) {
  const MutexOptions options{.data = data};
  auto pool = std::make_shared<Pool>(
      Pool{std::make_shared<SharedNode>(client.session(),
                                        zk::JoinPath(path, "locks"), options),
           zk::JoinPath(path, "leases"),
           options,
           {Role::kPermit, permits}});
  return [pool = std::move(pool)](bool only_try) {
    return TakePermit(pool, only_try);
  };
}

}  // namespace

Semaphore::Semaphore(const zk::Client& client, const std::string& path,
                     int permits, const std::string& data)
    : Lock(client.session(), path, Attempts(client, path, permits, data)) {}

}  // namespace paddock::lock
