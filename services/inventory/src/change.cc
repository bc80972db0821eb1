#include "paddock/inventory/change.h"

#include <google/protobuf/stubs/common.h>

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "paddock/discovery/routing.h"

namespace paddock::inventory {
namespace {

template <typename... Pieces>
absl::Status Invalid(const Pieces&... pieces) {
  return absl::InvalidArgumentError(absl::StrCat(pieces...));
}

absl::Status ValidateText(absl::string_view what, const std::string& text,
                          size_t limit) {
  if (text.size() > limit)
    return Invalid("the ", what, " has ", text.size(),
                   " bytes, and the limit is ", limit);
  if (!google::protobuf::internal::IsStructurallyValidUTF8(text)) {
    return Invalid("the ", what, " \"", absl::CHexEscape(text),
                   "\" is not UTF-8");
  }
  return absl::OkStatus();
}

}  // namespace

int StripeOf(absl::string_view sku) {
  return static_cast<int>(discovery::StableHash(sku) % kStripeCount);
}

absl::Status ValidateSku(const std::string& sku) {
  return sku.empty() ? Invalid("the SKU is empty")
                     : ValidateText("SKU", sku, kMaxSkuBytes);
}

absl::Status Normalize(Change& change) {
  if (absl::Status valid =
          ValidateText("request id", change.request_id, kMaxRequestIdBytes);
      !valid.ok())
    return valid;
  if (change.items.empty()) return Invalid("the request has no items");
  if (change.items.size() > kMaxItems)
    return Invalid("the request has ", change.items.size(),
                   " items, and the limit is ", kMaxItems);
  const int64_t least = change.kind == ChangeKind::kSet ? 0 : 1;
  std::vector<Item> merged;
  merged.reserve(change.items.size());
  for (Item& item : change.items) {
    if (absl::Status valid = ValidateSku(item.sku); !valid.ok()) return valid;
    if (item.quantity < least)
      return Invalid("the quantity of ", Quoted(item.sku), " must be at least ",
                     least, ", not ", item.quantity);
    const auto same = std::ranges::find(merged, item.sku, &Item::sku);
    if (same == merged.end()) {
      merged.push_back(std::move(item));
    } else if (__builtin_add_overflow(same->quantity, item.quantity,
                                      &same->quantity)) {
      return Invalid("the quantities of ", Quoted(item.sku),
                     " overflow 64 bits");
    }
  }
  change.items = std::move(merged);
  return absl::OkStatus();
}

uint64_t FingerprintOf(const Change& change) {
  std::string content = absl::StrCat(static_cast<int>(change.kind));
  for (const Item& item : change.items)
    absl::StrAppend(&content, " ", item.quantity, " ", item.sku.size(), " ",
                    item.sku);
  return discovery::StableHash(content);
}

std::string Quoted(absl::string_view text) {
  return absl::StrCat("\"", absl::Utf8SafeCHexEscape(text), "\"");
}

}  // namespace paddock::inventory
