#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "paddock/zk/endpoint.h"

namespace paddock::zk {

// Where ZooKeeper is, and which part of its tree a client sees.
struct Ensemble {
  std::vector<Endpoint> servers;
  std::string chroot;  // Empty, or a path such as "/shop".
};

// Reads HOST[:PORT][,...][/chroot]. The port is 2181 unless given.
absl::StatusOr<Ensemble> ParseEnsemble(absl::string_view text);

// The sorted addresses of the servers whose names resolve. Blocks on DNS.
std::vector<Endpoint> ResolveServers(const Ensemble& ensemble);

// An UNAVAILABLE error that says why each server gives no session. Blocks
// while it asks them.
absl::Status ExplainUnreachable(const Ensemble& ensemble);

}  // namespace paddock::zk
