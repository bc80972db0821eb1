#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "paddock/inventory/change.h"

namespace paddock::inventory {

// At every commit: received = available + reserved + sold, and none is
// negative.
struct Counts {
  int64_t available = 0;
  int64_t reserved = 0;
  int64_t sold = 0;
  int64_t received = 0;

  bool operator==(const Counts&) const = default;
};

// The views in these structs point into the changes of the batch.
using CountsBySku = absl::flat_hash_map<absl::string_view, Counts>;

struct LedgerEntry {
  absl::string_view request_id;
  absl::string_view sku;
  ChangeKind kind;
  // Units sold by a purchase; otherwise units received, which a set can make
  // negative.
  int64_t quantity;
};

struct RecordedOutcome {
  uint64_t fingerprint = 0;
  Outcome outcome;

  bool operator==(const RecordedOutcome&) const = default;
};

using OutcomesById = absl::flat_hash_map<absl::string_view, RecordedOutcome>;

struct FenceRequest {
  int stripe;
  bool raise;
};

struct Reads {
  std::vector<FenceRequest> fences;  // In ascending order of stripe.
  std::vector<absl::string_view> skus;
  std::vector<absl::string_view> request_ids;
};

struct Found {
  std::vector<int64_t> fences;  // After raising, one for each request.
  CountsBySku counts;           // Unknown SKUs and ids are left out.
  OutcomesById outcomes;
};

struct Writes {
  CountsBySku counts;
  std::vector<LedgerEntry> ledger;
  OutcomesById outcomes;
};

struct StockRow {
  std::string sku;
  Counts counts;
};

// The database that replicas share. Thread-safe, with one Transact at a time;
// reads do not wait for it. UNAVAILABLE means "try again", and from Transact
// also that the commit may or may not have happened.
class Store {
 public:
  virtual ~Store() = default;

  // Equal for two stores exactly when they are the same database.
  virtual std::string identity() const = 0;

  // One transaction: locks the fences and raises those asked for, only then
  // reads, and durably commits what `decide` returns. Null rolls back. ABORTED
  // means that nothing was written, and that deciding again may well succeed.
  virtual absl::Status Transact(
      const Reads& reads, absl::FunctionRef<const Writes*(Found)> decide) = 0;

  // Up to `limit` SKUs in byte order, starting with `first` if it exists.
  virtual absl::StatusOr<std::vector<StockRow>> List(const std::string& first,
                                                     int limit) = 0;

  // Every SKU, then every ledger entry, all as of one moment.
  virtual absl::Status Scan(
      absl::FunctionRef<void(StockRow)> on_stock,
      absl::FunctionRef<void(const LedgerEntry&)> on_entry) = 0;
};

enum class Access : uint8_t { kReadWrite, kReadOnly };

// Opens "sqlite:FILE" or "postgresql://…". With kReadWrite it creates or
// migrates the schema.
absl::StatusOr<std::unique_ptr<Store>> OpenStore(
    const std::string& url, Access access = Access::kReadWrite);

}  // namespace paddock::inventory
