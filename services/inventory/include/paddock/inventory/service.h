#pragma once

#include <memory>

#include "paddock/inventory/inventory.h"
#include "paddock/runtime/service.h"

namespace paddock::inventory {

// One replica, to be published as kServiceName.
std::shared_ptr<runtime::Service> MakeService(std::unique_ptr<Store> store,
                                              InventoryOptions options = {});

}  // namespace paddock::inventory
