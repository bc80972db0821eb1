#pragma once

#include <memory>
#include <string>

#include "lock/src/shared_node.h"
#include "paddock/lock/lock.h"

namespace paddock::lock {

// Waits for a grant of `node`.
Lock::Attempt Take(std::shared_ptr<SharedNode> node, bool only_try);

// A lock on which each acquire queues a node of its own under `rule`.
Lock QueueLock(const std::shared_ptr<zk::Session>& session,
               const std::string& path, const Rule& rule,
               const MutexOptions& options);

}  // namespace paddock::lock
