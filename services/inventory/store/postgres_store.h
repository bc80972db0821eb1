#pragma once

#include <memory>
#include <string>

#include "paddock/inventory/store.h"

namespace paddock::inventory {

// For replicas on any number of hosts. A batch takes two round trips.
absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const std::string& url,
                                                         Access access);

}  // namespace paddock::inventory
