#include "paddock/inventory/store.h"
#include "services/inventory/store/postgres_store.h"
#include "services/inventory/store/sqlite_store.h"
#include "services/inventory/store/store_url.h"

namespace paddock::inventory {

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const std::string& url,
                                                 Access access) {
  const absl::StatusOr<StoreUrl> parsed = ParseStoreUrl(url);
  if (!parsed.ok()) return parsed.status();
  return parsed->kind == StoreUrl::Kind::kSqlite
             ? OpenSqliteStore(parsed->location, access)
             : OpenPostgresStore(parsed->location, access);
}

}  // namespace paddock::inventory
