#include "paddock/inventory/client.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "paddock/zk/unique_id.h"

namespace paddock::inventory {
namespace {

void SetItems(const Change& change, v1::PurchaseRequest& request) {
  for (const Item& item : change.items) {
    v1::Item& line = *request.add_items();
    line.set_sku(item.sku);
    line.set_quantity(item.quantity);
  }
}

template <typename RestockRequest>
void SetItems(const Change& change, RestockRequest& request) {
  request.set_sku(change.items.front().sku);
  request.set_quantity(change.items.front().quantity);
}

}  // namespace

std::string RoutingValue(const Change& change) {
  const int stripe =
      change.items.empty() ? 0 : StripeOf(change.items.front().sku);
  const bool spans = std::ranges::any_of(
      change.items,
      [stripe](const Item& item) { return StripeOf(item.sku) != stripe; });
  return spans ? "carts" : absl::StrCat(stripe);
}

Client::Client(std::shared_ptr<grpc::Channel> channel, ClientOptions options)
    : options_(options), caller_(std::move(channel)) {}

runtime::CallOptions Client::CallOptions() const {
  return {.attempt_timeout = options_.attempt_timeout,
          .resend_for = options_.resend_for,
          .await_server = options_.await_server};
}

template <typename Request, typename Response>
void Client::Send(const char* method, Change change, Done<Response> done) {
  if (absl::Status valid = Normalize(change); !valid.ok())
    return done({{.status = std::move(valid)}});
  Request request;
  request.set_request_id(change.request_id.empty() ? zk::UniqueId()
                                                   : change.request_id);
  SetItems(change, request);
  runtime::CallOptions options = CallOptions();
  if (options_.route_by_stripe)
    options.metadata.emplace_back(kRoutingKey, RoutingValue(change));
  caller_.Start<Response>(method, std::move(request), std::move(options),
                          std::move(done));
}

void Client::Purchase(std::vector<Item> items, std::string request_id,
                      Done<v1::PurchaseResponse> done) {
  Send<v1::PurchaseRequest>(
      kPurchase,
      {ChangeKind::kPurchase, std::move(request_id), std::move(items)},
      std::move(done));
}

void Client::SetStock(Item item, std::string request_id, Done<v1::Stock> done) {
  Send<v1::SetStockRequest>(
      kSetStock, {ChangeKind::kSet, std::move(request_id), {std::move(item)}},
      std::move(done));
}

void Client::AddStock(Item item, std::string request_id, Done<v1::Stock> done) {
  Send<v1::AddStockRequest>(
      kAddStock, {ChangeKind::kAdd, std::move(request_id), {std::move(item)}},
      std::move(done));
}

void Client::GetStock(const std::string& sku, Done<v1::Stock> done) {
  if (absl::Status valid = ValidateSku(sku); !valid.ok())
    return done({{.status = std::move(valid)}});
  v1::GetStockRequest request;
  request.set_sku(sku);
  caller_.Start<v1::Stock>(kGetStock, std::move(request), CallOptions(),
                           std::move(done));
}

void Client::ListStock(int page_size, const std::string& page_token,
                       Done<v1::ListStockResponse> done) {
  v1::ListStockRequest request;
  request.set_page_size(page_size);
  request.set_page_token(page_token);
  caller_.Start<v1::ListStockResponse>(kListStock, std::move(request),
                                       CallOptions(), std::move(done));
}

void Client::GetStats(Done<v1::Stats> done) {
  caller_.Start<v1::Stats>(kGetStats, v1::GetStatsRequest(), CallOptions(),
                           std::move(done));
}

absl::StatusOr<v1::PurchaseResponse> Client::Purchase(std::vector<Item> items,
                                                      std::string request_id) {
  return runtime::Await<v1::PurchaseResponse>([&](auto done) {
    Purchase(std::move(items), std::move(request_id), std::move(done));
  });
}

absl::StatusOr<v1::Stock> Client::SetStock(Item item, std::string request_id) {
  return runtime::Await<v1::Stock>([&](auto done) {
    SetStock(std::move(item), std::move(request_id), std::move(done));
  });
}

absl::StatusOr<v1::Stock> Client::AddStock(Item item, std::string request_id) {
  return runtime::Await<v1::Stock>([&](auto done) {
    AddStock(std::move(item), std::move(request_id), std::move(done));
  });
}

absl::StatusOr<v1::Stock> Client::GetStock(const std::string& sku) {
  return runtime::Await<v1::Stock>(
      [&](auto done) { GetStock(sku, std::move(done)); });
}

absl::StatusOr<v1::ListStockResponse> Client::ListStock(
    int page_size, const std::string& page_token) {
  return runtime::Await<v1::ListStockResponse>(
      [&](auto done) { ListStock(page_size, page_token, std::move(done)); });
}

absl::StatusOr<v1::Stats> Client::GetStats() {
  return runtime::Await<v1::Stats>(
      [&](auto done) { GetStats(std::move(done)); });
}

}  // namespace paddock::inventory
