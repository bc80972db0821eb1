#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "paddock/discovery/target.h"
#include "paddock/discovery/watcher.h"

namespace paddock::discovery {

// The instances that may take calls for `target`, one for each address: a
// restarted server may be listed twice until its old session expires, and then
// the later registration counts.
InstanceList SelectInstances(const InstanceList& instances,
                             const Target& target);

// XXH64 with seed 0, which is the same in every process and release.
uint64_t StableHash(absl::string_view text);

// Rendezvous hashing: the index of the member that `key` belongs to. Removing a
// member moves only its own keys. `members` holds a StableHash of each, in any
// order, and must not be empty.
size_t PickByHash(absl::string_view key, std::span<const uint64_t> members);

}  // namespace paddock::discovery
