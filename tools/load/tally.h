#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace paddock::tools {

// What the load tester was told about one SKU, in purchases.
struct Tally {
  std::string sku;
  int64_t units_before = 0;
  int64_t sold = 0;
  int64_t unknown = 0;
  bool told_sold_out = false;
};

// Why `units_after` cannot be right, if it cannot.
std::optional<std::string> FindMismatch(const Tally& tally, int64_t quantity,
                                        int64_t units_after);

}  // namespace paddock::tools
