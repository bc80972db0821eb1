#pragma once

#include <span>
#include <vector>

#include "paddock/inventory/store.h"

namespace paddock::inventory {

struct Decision {
  std::vector<Answer> answers;  // One for each change.
  Writes writes;
};

// Decides a batch of normalised changes, in order, with no I/O. `counts` has
// every known SKU that the batch names, and `recorded` every id seen before.
Decision Decide(std::span<const Change* const> changes,
                const CountsBySku& counts, const OutcomesById& recorded);

absl::Status UnknownSku(absl::string_view sku);

}  // namespace paddock::inventory
