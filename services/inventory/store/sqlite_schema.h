#pragma once

#include <string>

#include "services/inventory/store/sqlite.h"

namespace paddock::inventory {

// Makes an empty or older database current, and leaves any other as it is. The
// caller holds the writer lock.
absl::Status MigrateSqlite(Sqlite& db, const std::string& file);

// The id of a current database whose stripes are this program's.
absl::StatusOr<std::string> CheckSqlite(Sqlite& db, const std::string& file);

}  // namespace paddock::inventory
