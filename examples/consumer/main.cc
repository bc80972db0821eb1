// Usage: consumer [HOST:PORT]

#include <iostream>

#include "paddock/lock/mutex.h"

int main(int argc, char** argv) {
  const auto client = paddock::zk::Client::Connect(
      {.ensemble = argc > 1 ? argv[1] : "127.0.0.1:2181"});
  const auto lease = client.ok()
                         ? paddock::lock::Mutex(*client, "/locks/consumer")
                               .Acquire(absl::Seconds(5))
                         : client.status();
  if (!lease.ok()) {
    std::cerr << lease.status() << '\n';
    return 1;
  }
  std::cout << "took the lock, with token " << lease->token().ToString()
            << '\n';
}
