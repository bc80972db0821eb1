#pragma once

#include <string>

#include "paddock/lock/lock.h"

namespace paddock::lock {

// At most `permits` leases at a time. All users of a path must agree on that
// number, Curator's InterProcessSemaphoreV2 too.
class Semaphore : public Lock {
 public:
  // `data` is stored in each node, for whoever inspects the queue.
  Semaphore(const zk::Client& client, const std::string& path, int permits,
            const std::string& data = "");
};

}  // namespace paddock::lock
