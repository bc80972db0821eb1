#pragma once

#include <memory>
#include <string>

#include "paddock/inventory/store.h"
#include "tests/harness/harness.h"

namespace paddock::inventory {

// Commits `writes` with no questions asked, and returns what was found first.
inline absl::StatusOr<Found> Transact(Store& store, const Reads& reads,
                                      const Writes* writes) {
  Found seen;
  absl::Status status = store.Transact(reads, [&](Found found) {
    seen = std::move(found);
    return writes;
  });
  if (!status.ok()) return status;
  return seen;
}

inline absl::Status Commit(Store& store, const Writes& writes) {
  return Transact(store, {}, &writes).status();
}

// `sold` of `received` units, with the ledger entries that say so.
inline Writes Stocked(absl::string_view sku, int64_t received,
                      int64_t sold = 0) {
  return {.counts = {{sku,
                      {.available = received - sold,
                       .sold = sold,
                       .received = received}}},
          .ledger = {{"", sku, ChangeKind::kSet, received},
                     {"", sku, ChangeKind::kPurchase, sold}}};
}

}  // namespace paddock::inventory
