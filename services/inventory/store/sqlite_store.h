#pragma once

#include <memory>
#include <string>

#include "paddock/inventory/store.h"

namespace paddock::inventory {

// For replicas on one host: SQLite's WAL does not work over a network. `file`
// is a canonical path.
absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const std::string& file,
                                                       Access access);

}  // namespace paddock::inventory
