#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace paddock::inventory {

inline constexpr size_t kMaxSkuBytes = 256;
inline constexpr size_t kMaxRequestIdBytes = 128;
inline constexpr size_t kMaxItems = 100;

// Each SKU belongs to one stripe, which has one lock and one fence. Databases
// record both of these, and refuse a program that disagrees.
inline constexpr int kStripeCount = 64;
inline constexpr char kStripeHash[] = "xxh64";

int StripeOf(absl::string_view sku);

// The numbers are stored in ledgers and fingerprints.
enum class ChangeKind : uint8_t { kPurchase = 1, kSet = 2, kAdd = 3 };

struct Item {
  std::string sku;
  int64_t quantity = 0;
};

// A request to change stock: all of its items, or none.
struct Change {
  ChangeKind kind = ChangeKind::kPurchase;
  std::string request_id;  // May be empty.
  std::vector<Item> items;
};

// What was decided about a change.
struct Outcome {
  absl::Status refusal;
  std::vector<int64_t> available;  // Afterwards, for each item; unless refused.

  bool operator==(const Outcome&) const = default;
};

struct Answer {
  Outcome outcome;
  bool replayed = false;
};

absl::Status ValidateSku(const std::string& sku);

// Checks a change against the limits, and merges items that share a SKU.
absl::Status Normalize(Change& change);

// Tells whether a request id comes back with the same content. Stored.
uint64_t FingerprintOf(const Change& change);

// A SKU or an id in quotes, for a message.
std::string Quoted(absl::string_view text);

}  // namespace paddock::inventory
