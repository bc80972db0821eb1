#include "paddock/lock/read_write_lock.h"

#include <utility>

#include "lock/src/take.h"
#include "paddock/zk/path.h"

namespace paddock::lock {
namespace {

Lock::Attempt Trade(std::shared_ptr<SharedNode> reader, Lease traded) {
  Lease write = std::move(traded);
  const std::optional<QueueNode> own = ReadNodeName(zk::NameOf(write.node()));
  if (!own || own->role != Role::kWriter || !write.token(reader->path()))
    co_return absl::InvalidArgumentError("only a write lease of " +
                                         reader->path() + " can be downgraded");
  absl::StatusOr<Lease> read = co_await Take(reader, /*only_try=*/true);
  if (!write.held())
    co_return absl::AbortedError("the write lock " + reader->path() +
                                 " is no longer held");
  // Without a read node ahead of every queued writer, the write node must stay.
  if (!read.ok()) co_return std::move(write);
  co_return std::move(read);
}

}  // namespace

ReadWriteLock::ReadWriteLock(const zk::Client& client, const std::string& path,
                             std::string data)
    : session_(client.session()),
      data_(std::move(data)),
      read_(QueueLock(session_, path, {Role::kReader}, {.data = data_})),
      write_(QueueLock(session_, path, {Role::kWriter}, {.data = data_})) {}

absl::StatusOr<Lease> ReadWriteLock::Downgrade(Lease write,
                                               absl::Duration timeout) const {
  return PlanDowngrade(std::move(write), timeout).Await();
}

void ReadWriteLock::DowngradeAsync(Lease write, absl::Duration timeout,
                                   zk::Done<absl::StatusOr<Lease>> done) const {
  PlanDowngrade(std::move(write), timeout).Then(std::move(done));
}

zk::Errand<absl::StatusOr<Lease>> ReadWriteLock::PlanDowngrade(
    Lease write, absl::Duration timeout) const {
  auto reader = std::make_shared<SharedNode>(
      session_, read_.path(), MutexOptions{.data = data_},
      Rule{.role = Role::kReader, .own_writer = zk::NameOf(write.node())});
  return {session_, "downgrade the lock " + read_.path(),
          Trade(std::move(reader), std::move(write)), timeout};
}

}  // namespace paddock::lock
