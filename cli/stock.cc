#include <iostream>

#include "absl/strings/str_format.h"
#include "cli/inventory_flags.h"
#include "cli/output.h"

namespace paddock::cli {
namespace {

using inventory::v1::Stock;

struct Flags : InventoryFlags {
  inventory::Item item;
};

Json ToJson(const Stock& stock) {
  return {{"sku", stock.sku()}, {"available", stock.available()}};
}

absl::Status Print(const absl::StatusOr<Stock>& stock, const Common& common) {
  if (!stock.ok()) return stock.status();
  if (common.json) {
    PrintJson(ToJson(*stock));
  } else {
    std::cout << Printable(stock->sku()) << ": " << stock->available()
              << " available\n";
  }
  return absl::OkStatus();
}

// Prints page by page, so that a long list takes no memory.
absl::Status List(inventory::Client& client, const Common& common) {
  std::string token;
  bool first = true;
  do {
    const auto page = client.ListStock(1000, token);
    if (!page.ok()) return page.status();
    if (token.empty())
      std::cout << (common.json ? "["
                                : absl::StrFormat("%12s  SKU\n", "AVAILABLE"));
    for (const Stock& stock : page->stocks()) {
      if (common.json) {
        std::cout << (std::exchange(first, false) ? "" : ",") << ToJson(stock);
      } else {
        std::cout << absl::StrFormat("%12d  %s\n", stock.available(),
                                     Printable(stock.sku()));
      }
    }
    token = page->next_page_token();
  } while (!token.empty());
  if (common.json) std::cout << "]\n";
  return absl::OkStatus();
}

}  // namespace

void AddStock(Commands& commands) {
  const auto flags = std::make_shared<Flags>();
  CLI::App* stock =
      commands.root()
          .add_subcommand("stock", "Set, add to, read or list stock")
          ->require_subcommand(1);

  for (const bool is_set : {true, false}) {
    CLI::App* change =
        is_set
            ? stock->add_subcommand(
                  "set", "Set what is available, creating the SKU if it is new")
            : stock->add_subcommand("add", "Add to what is available");
    change->add_option("sku", flags->item.sku)->required();
    AddInteger(change, "quantity", flags->item.quantity, "")
        ->required()
        ->default_str("");
    flags->AddWithRequestId(change);
    commands.OnRun(change, [flags, is_set](const Common& common) {
      return Print(
          flags->Send(common,
                      [&](inventory::Client& client, const std::string& id) {
                        return is_set ? client.SetStock(flags->item, id)
                                      : client.AddStock(flags->item, id);
                      }),
          common);
    });
  }

  CLI::App* get = stock->add_subcommand("get", "Show what is available");
  get->add_option("sku", flags->item.sku)->required();
  flags->AddTo(get);
  commands.OnRun(get, [flags](const Common& common) {
    const auto client = flags->Dial(common);
    return client.ok() ? Print((*client)->GetStock(flags->item.sku), common)
                       : client.status();
  });

  CLI::App* list = stock->add_subcommand("list", "Show every SKU");
  flags->AddTo(list);
  commands.OnRun(list, [flags](const Common& common) {
    const auto client = flags->Dial(common);
    return client.ok() ? List(**client, common) : client.status();
  });
}

}  // namespace paddock::cli
