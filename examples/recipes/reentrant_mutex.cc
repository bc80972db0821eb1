// One thread takes a lock twice.

#include "paddock/lock/reentrant_mutex.h"

#include <iostream>

absl::Status Run(const paddock::zk::Client& client) {
  paddock::lock::ReentrantMutex mutex(client, "/examples/reentrant");
  absl::Status status = mutex.Acquire(absl::Seconds(5));
  if (status.ok()) status = mutex.Acquire();
  if (status.ok()) status = mutex.Release();
  if (!status.ok()) return status;
  std::cout << "still owned: " << std::boolalpha << mutex.OwnedByThisThread()
            << '\n';
  return mutex.Release();
}
