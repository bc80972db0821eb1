#pragma once

#include <memory>
#include <string>
#include <utility>

#include "paddock/inventory/change.h"
#include "paddock/inventory/v1/inventory.pb.h"
#include "paddock/runtime/caller.h"

namespace paddock::inventory {

inline constexpr char kServiceName[] = "inventory";

inline constexpr char kPurchase[] =
    "/paddock.inventory.v1.InventoryService/Purchase";
inline constexpr char kSetStock[] =
    "/paddock.inventory.v1.InventoryService/SetStock";
inline constexpr char kAddStock[] =
    "/paddock.inventory.v1.InventoryService/AddStock";
inline constexpr char kGetStock[] =
    "/paddock.inventory.v1.InventoryService/GetStock";
inline constexpr char kListStock[] =
    "/paddock.inventory.v1.InventoryService/ListStock";
inline constexpr char kGetStats[] =
    "/paddock.inventory.v1.InventoryService/GetStats";

// Calls that carry the same value under this key go to the same replica, which
// then keeps the stripe's lock.
inline constexpr char kRoutingKey[] = "paddock-stripe";
inline constexpr char kRoutedTarget[] =
    "zk:///inventory?lb=hash&hash_key=paddock-stripe";

// The stripe's number or, for a cart that spans stripes, "carts".
std::string RoutingValue(const Change& change);

struct ClientOptions {
  bool route_by_stripe = true;
  absl::Duration attempt_timeout = absl::Seconds(5);
  // For how long an unknown outcome is sent again under the same id.
  absl::Duration resend_for = absl::Seconds(30);
  // False stops resending as soon as there is no replica to send to.
  bool await_server = true;
};

// Calls the inventory service. It gives every change an id if it has none, and
// refuses a bad request before sending it. Thread-safe.
class Client {
 public:
  template <typename Response>
  using Done = zk::Done<runtime::Reply<Response>>;

  explicit Client(std::shared_ptr<grpc::Channel> channel,
                  ClientOptions options = {});

  // `done` runs on the network thread or, for a bad request, inside the call.
  void Purchase(std::vector<Item> items, std::string request_id,
                Done<v1::PurchaseResponse> done);
  void SetStock(Item item, std::string request_id, Done<v1::Stock> done);
  void AddStock(Item item, std::string request_id, Done<v1::Stock> done);
  void GetStock(const std::string& sku, Done<v1::Stock> done);
  void ListStock(int page_size, const std::string& page_token,
                 Done<v1::ListStockResponse> done);
  void GetStats(Done<v1::Stats> done);

  // The same, blocking.
  absl::StatusOr<v1::PurchaseResponse> Purchase(std::vector<Item> items,
                                                std::string request_id = "");
  absl::StatusOr<v1::Stock> SetStock(Item item, std::string request_id = "");
  absl::StatusOr<v1::Stock> AddStock(Item item, std::string request_id = "");
  absl::StatusOr<v1::Stock> GetStock(const std::string& sku);
  absl::StatusOr<v1::ListStockResponse> ListStock(
      int page_size, const std::string& page_token);
  absl::StatusOr<v1::Stats> GetStats();

 private:
  template <typename Request, typename Response>
  void Send(const char* method, Change change, Done<Response> done);
  runtime::CallOptions CallOptions() const;

  const ClientOptions options_;
  runtime::Caller caller_;
};

}  // namespace paddock::inventory
