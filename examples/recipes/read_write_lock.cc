// Writes, then goes on reading with no other writer in between.

#include "paddock/lock/read_write_lock.h"

#include <iostream>

absl::Status Run(const paddock::zk::Client& client) {
  const paddock::lock::ReadWriteLock catalogue(client, "/examples/catalogue");
  auto writing = catalogue.write().Acquire(absl::Seconds(5));
  if (!writing.ok()) return writing.status();
  const auto reading = catalogue.Downgrade(*std::move(writing));
  if (!reading.ok()) return reading.status();
  std::cout << "another reader gets in: " << std::boolalpha
            << catalogue.read().TryAcquire().ok() << '\n';
  return absl::OkStatus();
}
