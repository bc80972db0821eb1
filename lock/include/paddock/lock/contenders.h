#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "paddock/lock/role.h"
#include "paddock/zk/client.h"

namespace paddock::lock {

// One node of a lock or an election. Callers that share a Mutex or Semaphore
// object may wait behind one node.
struct Contender {
  std::string node;  // Its path.
  Role role = Role::kMutex;
  bool holds = false;
  std::string data;  // As it published it.
  zk::Stat stat;     // With its age, session and czxid.

  bool operator==(const Contender&) const = default;
};

// The holders and then the waiters of the lock at `path`, in order. A snapshot
// for people to look at: only a lease says that a lock is held now.
absl::StatusOr<std::vector<Contender>> ListContenders(
    const zk::Client& client, const std::string& path,
    absl::Duration timeout = zk::kDefaultTimeout);

// The same for every lock in use at or under `root`, by path. It refuses to
// search more than 100,000 nodes.
using Locks = std::map<std::string, std::vector<Contender>>;
absl::StatusOr<Locks> FindLocks(const zk::Client& client,
                                const std::string& root,
                                absl::Duration timeout = zk::kDefaultTimeout);

// Asks the holders of the lock to release it, as Curator's Revoker does, and
// returns how many there were. The request replaces a holder's data.
absl::StatusOr<int> RequestRevoke(const zk::Client& client,
                                  const std::string& path,
                                  absl::Duration timeout = zk::kDefaultTimeout);

}  // namespace paddock::lock
