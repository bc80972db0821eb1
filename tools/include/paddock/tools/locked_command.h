#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "paddock/lock/lease.h"
#include "paddock/zk/client.h"

namespace paddock::tools {

struct LockedCommand {
  std::vector<std::string> command;
  std::function<absl::StatusOr<zk::Client>()> connect;
  std::function<absl::StatusOr<lock::Lease>(const zk::Client&, std::stop_token)>
      acquire;
};

// Runs a command while a lock is held, and returns its exit status, or 128 plus
// the signal that ended it or the wait. Signals are passed on to its process
// group, which is ended if the lock is lost, when the command exits, and if
// this process dies or freezes. Call it once, before any thread is started.
absl::StatusOr<int> RunLocked(const LockedCommand& job);

}  // namespace paddock::tools
