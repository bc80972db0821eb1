// Connects, and runs the one example that it is linked with.
//
// Usage: EXAMPLE [HOST:PORT]

#include <iostream>

#include "paddock/zk/client.h"

absl::Status Run(const paddock::zk::Client& client);

int main(int argc, char** argv) {
  const auto client = paddock::zk::Client::Connect(
      {.ensemble = argc > 1 ? argv[1] : "127.0.0.1:2181"});
  const absl::Status status = client.ok() ? Run(*client) : client.status();
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
