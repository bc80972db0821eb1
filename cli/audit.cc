#include "paddock/inventory/audit.h"

#include <iostream>

#include "absl/strings/str_cat.h"
#include "cli/command.h"
#include "cli/output.h"

namespace paddock::cli {
namespace {

absl::Status Audit(const std::string& url, const Common& common) {
  const auto store = inventory::OpenStore(url, inventory::Access::kReadOnly);
  if (!store.ok()) return store.status();
  const absl::StatusOr<inventory::AuditReport> report =
      inventory::Audit(**store);
  if (!report.ok()) return report.status();
  const bool passed = report->discrepancies.empty();
  if (common.json) {
    Json discrepancies = Json::array();
    for (const auto& [sku, fault] : report->discrepancies)
      discrepancies.push_back({{"sku", sku}, {"fault", fault}});
    PrintJson({{"ok", passed},
               {"skus", report->skus},
               {"ledger_entries", report->ledger_entries},
               {"units_sold", Json::parse(report->units_sold)},
               {"discrepancies", discrepancies}});
  } else {
    for (const auto& [sku, fault] : report->discrepancies)
      std::cout << Printable(sku) << ": " << fault << '\n';
    std::cout << "audit " << (passed ? "passed" : "FAILED") << ": "
              << report->skus << " SKUs, " << report->ledger_entries
              << " ledger entries, " << report->units_sold << " units sold\n";
  }
  return passed ? absl::OkStatus()
                : absl::DataLossError("the counts and the ledger disagree");
}

}  // namespace

void AddAudit(Commands& commands) {
  const auto url = std::make_shared<std::string>();
  CLI::App* audit = commands.root().add_subcommand(
      "audit", "Check a store's counts against its ledger");
  audit
      ->add_option("--store", *url,
                   "sqlite:FILE or postgresql://USER@HOST/DATABASE")
      ->required();
  commands.OnRun(audit,
                 [url](const Common& common) { return Audit(*url, common); });
}

}  // namespace paddock::cli
