#pragma once

#include <string>

#include "paddock/discovery/watcher.h"

namespace paddock::inventory {

// Under this key a replica's record holds the identity of its store.
inline constexpr char kDatabaseKey[] = "database";

// Replicas on two databases would each sell the same stock. The one that has
// been registered longest decides which database is the right one.
absl::Status CheckSameDatabase(const discovery::InstanceList& replicas,
                               const std::string& identity);

}  // namespace paddock::inventory
