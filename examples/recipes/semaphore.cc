// At most two exports run at once, in the whole cluster.

#include "paddock/lock/semaphore.h"

#include <iostream>

absl::Status Run(const paddock::zk::Client& client) {
  const paddock::lock::Semaphore exports(client, "/examples/exports", 2);
  const auto first = exports.Acquire(absl::Seconds(5));
  const auto second = exports.Acquire(absl::Seconds(5));
  if (!first.ok() || !second.ok())
    return first.ok() ? second.status() : first.status();
  std::cout << "a third gets in: " << std::boolalpha
            << exports.TryAcquire().ok() << '\n';
  return absl::OkStatus();
}
