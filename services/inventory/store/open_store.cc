#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "paddock/inventory/store.h"
#include "services/inventory/store/sqlite_store.h"

namespace paddock::inventory {

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const std::string& url,
                                                 Access access) {
  absl::string_view file = url;
  if (absl::ConsumePrefix(&file, "sqlite:") && !file.empty())
    return OpenSqliteStore(std::string(file), access);
  // The URL stays out of the message: it could hold a password.
  return absl::InvalidArgumentError("the store must be given as sqlite:FILE");
}

}  // namespace paddock::inventory
