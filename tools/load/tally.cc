#include "tools/load/tally.h"

#include "absl/numeric/int128.h"
#include "absl/strings/str_format.h"
#include "paddock/inventory/change.h"

namespace paddock::tools {

std::optional<std::string> FindMismatch(const Tally& tally, int64_t quantity,
                                        int64_t units_after) {
  const absl::int128 sold = absl::int128(tally.sold) * quantity;
  const absl::int128 gone = absl::int128(tally.units_before) - units_after;
  if (gone < sold || gone > sold + (absl::int128(tally.unknown) * quantity)) {
    return absl::StrFormat(
        "%s went from %d to %d units, but callers were sold %d",
        inventory::Quoted(tally.sku), tally.units_before, units_after, sold);
  }
  if (tally.told_sold_out && units_after >= quantity) {
    return absl::StrFormat("%s was called sold out, but has %d units",
                           inventory::Quoted(tally.sku), units_after);
  }
  return std::nullopt;
}

}  // namespace paddock::tools
