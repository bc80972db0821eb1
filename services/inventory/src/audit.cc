#include "paddock/inventory/audit.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/numeric/int128.h"
#include "absl/strings/str_format.h"

namespace paddock::inventory {
namespace {

// Sums are wide, so that a corrupt count cannot hide behind an overflow.
struct Account {
  std::optional<Counts> counts;
  absl::int128 ledger_sold = 0;
  absl::int128 ledger_received = 0;
};

std::vector<std::string> FaultsIn(const Account& account) {
  if (!account.counts)
    return {"the ledger has entries, but there is no stock row"};
  const auto& [available, reserved, sold, received] = *account.counts;
  std::vector<std::string> faults;
  if (std::min({available, reserved, sold, received}) < 0)
    faults.emplace_back("a count is negative");
  if (absl::int128(available) + reserved + sold != received) {
    faults.push_back(absl::StrFormat(
        "received %d is not available %d + reserved %d + sold %d", received,
        available, reserved, sold));
  }
  if (account.ledger_sold != sold)
    faults.push_back(absl::StrFormat("sold is %d, but the ledger says %d", sold,
                                     account.ledger_sold));
  if (account.ledger_received != received) {
    faults.push_back(absl::StrFormat("received is %d, but the ledger says %d",
                                     received, account.ledger_received));
  }
  return faults;
}

}  // namespace

absl::StatusOr<AuditReport> Audit(Store& store) {
  AuditReport report;
  absl::flat_hash_map<std::string, Account> accounts;
  absl::Status scanned = store.Scan(
      [&](const StockRow& row) {
        ++report.skus;
        accounts[row.sku].counts = row.counts;
      },
      [&](const LedgerEntry& entry) {
        ++report.ledger_entries;
        Account& account = accounts[entry.sku];
        (entry.kind == ChangeKind::kPurchase ? account.ledger_sold
                                             : account.ledger_received) +=
            entry.quantity;
      });
  if (!scanned.ok()) return scanned;

  absl::int128 sold = 0;
  for (const auto& [sku, account] : accounts) {
    sold += account.ledger_sold;
    for (std::string& fault : FaultsIn(account))
      report.discrepancies.push_back({sku, std::move(fault)});
  }
  report.units_sold = absl::StrFormat("%d", sold);
  std::ranges::sort(report.discrepancies, {}, [](const Discrepancy& each) {
    return std::tie(each.sku, each.fault);
  });
  return report;
}

}  // namespace paddock::inventory
