#pragma once

#include <string>
#include <vector>

#include "paddock/inventory/client.h"
#include "paddock/tools/load.h"
#include "tools/load/tally.h"

namespace paddock::tools {

// Stocks the SKUs of a run, or reads the real one that it will use.
absl::StatusOr<std::vector<Tally>> OpenCatalogue(inventory::Client& client,
                                                 const LoadOptions& options);

// Reads every SKU again, and lists those that contradict their tally.
absl::StatusOr<std::vector<std::string>> CheckCatalogue(
    inventory::Client& client, const std::vector<Tally>& tallies,
    int64_t quantity);

}  // namespace paddock::tools
