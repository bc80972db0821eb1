#include <iostream>

#include "cli/inventory_flags.h"
#include "cli/output.h"

namespace paddock::cli {
namespace {

struct Flags : InventoryFlags {
  inventory::Item item{.quantity = 1};
};

absl::Status Buy(const Flags& flags, const Common& common) {
  std::string request_id;
  const auto sale =
      flags.Send(common, [&](inventory::Client& client, const std::string& id) {
        request_id = id;
        return client.Purchase({flags.item}, id);
      });
  if (!sale.ok()) return sale.status();
  const int64_t left =
      sale->remaining().empty() ? 0 : sale->remaining(0).available();
  if (common.json) {
    PrintJson({{"sku", flags.item.sku},
               {"quantity", flags.item.quantity},
               {"available", left},
               {"request_id", request_id},
               {"instance", sale->instance()},
               {"replayed", sale->replayed()}});
  } else {
    std::cout << (sale->replayed() ? "already bought " : "bought ")
              << flags.item.quantity << " of " << Printable(flags.item.sku)
              << ", leaving " << left << '\n';
  }
  return absl::OkStatus();
}

}  // namespace

void AddBuy(Commands& commands) {
  const auto flags = std::make_shared<Flags>();
  CLI::App* buy = commands.root().add_subcommand("buy", "Buy units of one SKU");
  buy->add_option("sku", flags->item.sku)->required();
  AddInteger(buy, "quantity", flags->item.quantity, "");
  flags->AddWithRequestId(buy);
  commands.OnRun(buy,
                 [flags](const Common& common) { return Buy(*flags, common); });
}

}  // namespace paddock::cli
