// Locks two accounts for a transfer, and shows who holds one.

#include "paddock/lock/multi_lock.h"

#include <iostream>

#include "paddock/lock/contenders.h"

absl::Status Run(const paddock::zk::Client& client) {
  const auto lease = paddock::lock::MultiLock(
                         client, {"/examples/savings", "/examples/current"})
                         .Acquire(absl::Seconds(5));
  if (!lease.ok()) return lease.status();
  const auto queue = paddock::lock::ListContenders(client, "/examples/savings");
  if (queue.ok())
    std::cout << "nodes on one account: " << queue->size() << '\n';
  return queue.status();
}
