#include "tools/load/catalogue.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "paddock/zk/unique_id.h"

namespace paddock::tools {
namespace {

using StockDone = inventory::Client::Done<inventory::v1::Stock>;

// Makes `count` calls, many at a time, and returns what each says is available.
absl::StatusOr<std::vector<int64_t>> ForEachSku(
    size_t count, absl::FunctionRef<void(size_t, StockDone)> call) {
  std::vector<int64_t> available(count);
  std::vector<size_t> to_send(count);
  std::ranges::generate(to_send, [next = count]() mutable { return --next; });
  size_t window = 256;
  size_t open = 0;
  absl::Status status;
  std::mutex mutex;  // Guards all of the above.
  std::condition_variable answered;

  std::unique_lock lock(mutex);
  while (true) {
    const auto can_send = [&] {
      return status.ok() && !to_send.empty() && open < window;
    };
    answered.wait(lock, [&] { return can_send() || open == 0; });
    if (!can_send()) break;
    const size_t index = to_send.back();
    to_send.pop_back();
    ++open;
    const bool alone = window == 1;
    lock.unlock();
    call(index,
         [&, index, alone](const runtime::Reply<inventory::v1::Stock>& reply) {
           const std::lock_guard guard(mutex);
           available[index] = reply.response.available();
           if (absl::IsResourceExhausted(reply.status) && !alone) {
             window = std::max<size_t>(window / 2,
                                       1);  // The replica's queue is short.
             to_send.push_back(index);
           } else {
             status.Update(reply.status);
           }
           --open;
           answered.notify_one();
         });
    lock.lock();
  }
  if (!status.ok()) return status;
  return available;
}

}  // namespace

absl::StatusOr<std::vector<Tally>> OpenCatalogue(inventory::Client& client,
                                                 const LoadOptions& options) {
  if (!options.sku.empty()) {
    const absl::StatusOr<inventory::v1::Stock> stock =
        client.GetStock(options.sku);
    if (!stock.ok()) return stock.status();
    return std::vector<Tally>{
        {.sku = options.sku, .units_before = stock->available()}};
  }
  const std::string id = zk::UniqueId();
  const std::string prefix =
      absl::StrCat("load-", id.substr(id.rfind('-') + 1), "-");
  std::vector<Tally> tallies;
  tallies.reserve(options.skus);
  for (int i = 0; i < options.skus; ++i)
    tallies.push_back(
        {.sku = absl::StrCat(prefix, i), .units_before = options.stock});
  const auto stocked =
      ForEachSku(tallies.size(), [&](size_t i, StockDone done) {
        client.SetStock({tallies[i].sku, options.stock}, "", std::move(done));
      });
  if (!stocked.ok()) return stocked.status();
  return tallies;
}

absl::StatusOr<std::vector<std::string>> CheckCatalogue(
    inventory::Client& client, const std::vector<Tally>& tallies,
    int64_t quantity) {
  const auto after = ForEachSku(tallies.size(), [&](size_t i, StockDone done) {
    client.GetStock(tallies[i].sku, std::move(done));
  });
  if (!after.ok())
    return absl::Status(after.status().code(),
                        absl::StrCat("cannot check the stock after the run: ",
                                     after.status().message()));
  std::vector<std::string> mismatches;
  for (size_t i = 0; i < tallies.size(); ++i) {
    if (auto mismatch = FindMismatch(tallies[i], quantity, (*after)[i]))
      mismatches.push_back(*std::move(mismatch));
  }
  return mismatches;
}

}  // namespace paddock::tools
