// Does one job under a lock.
//
// Usage: guarded_report [HOST:PORT]

#include <iostream>

#include "paddock/lock/mutex.h"

namespace {

absl::Status WriteReport(const std::string& ensemble) {
  auto client = paddock::zk::Client::Connect({.ensemble = ensemble});
  if (!client.ok()) return client.status();

  paddock::lock::Mutex mutex(*client, "/locks/report");
  absl::StatusOr<paddock::lock::Lease> lease = mutex.Acquire(absl::Seconds(5));
  if (!lease.ok()) return lease.status();
  lease->OnLoss([](const absl::Status& why) { std::cerr << why << '\n'; });

  // Real storage would refuse a token lower than one it has seen.
  std::cout << "writing under token " << lease->token().ToString() << '\n';
  return absl::OkStatus();  // The lease releases the lock.
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status =
      WriteReport(argc > 1 ? argv[1] : "127.0.0.1:2181");
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
