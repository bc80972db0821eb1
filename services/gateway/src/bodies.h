#pragma once

// The JSON that the HTTP API reads and writes.

#include <map>
#include <string>

#include "paddock/discovery/watcher.h"
#include "paddock/greeter/v1/greeter.pb.h"
#include "paddock/inventory/change.h"
#include "paddock/inventory/v1/inventory.pb.h"

namespace paddock::gateway {

// Both refuse a field that they do not know.
absl::StatusOr<inventory::Change> ReadPurchase(absl::string_view body);
absl::StatusOr<inventory::Change> ReadSetStock(absl::string_view body,
                                               std::string sku);

std::string ErrorBody(const absl::Status& error);
std::string BodyOf(const greeter::v1::SayHelloResponse& hello);
std::string BodyOf(const inventory::v1::Stock& stock);
std::string BodyOf(const inventory::v1::ListStockResponse& page);
std::string BodyOf(const inventory::v1::PurchaseResponse& sale);
std::string BodyOf(
    const std::map<std::string, discovery::InstanceList>& services);

}  // namespace paddock::gateway
