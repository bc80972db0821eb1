#pragma once

#include <string>

#include "services/inventory/store/postgres.h"

namespace paddock::inventory {

// Queues the start of a transaction that no other replica's schema change
// overlaps.
void BeginSchemaChange(Postgres& db);

// Creates the schema "paddock" or brings it up to date.
absl::Status MigratePostgres(Postgres& db);

// Returns the database's identity, if this program can use it.
absl::StatusOr<std::string> CheckPostgres(Postgres& db);

}  // namespace paddock::inventory
