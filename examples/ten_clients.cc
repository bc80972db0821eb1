// Ten clients, each with a session of its own, pass one lock along and say what
// they see. docs/how-the-lock-works.md walks through the output.
//
// Usage: ten_clients [HOST:PORT]

#include <atomic>
#include <iostream>
#include <latch>
#include <syncstream>
#include <thread>
#include <vector>

#include "paddock/lock/mutex.h"

namespace {

using paddock::lock::QueueEvent;

constexpr int kClients = 10;

// The part of a node's name after its unique prefix.
std::string Short(const std::string& node) {
  return node.substr(node.rfind("lock-"));
}

void Say(int number, const QueueEvent& event) {
  std::osyncstream out(std::cout);
  out << "client " << number;
  switch (event.kind) {
    case QueueEvent::Kind::kCreated:
      out << " created " << Short(event.node);
      break;
    case QueueEvent::Kind::kWaitsFor:
      out << " waiting for " << Short(event.blocker);
      break;
    case QueueEvent::Kind::kWoken:
      out << " woken, checks again";
      break;
    case QueueEvent::Kind::kHolds:
      out << " holds " << Short(event.node);
      break;
  }
  out << '\n';
}

absl::Status TakeATurn(paddock::zk::Client& client, int number,
                       std::latch& all_queued) {
  std::once_flag queued;
  const auto count_as_queued = [&] {
    std::call_once(queued, [&] { all_queued.count_down(); });
  };
  paddock::lock::Mutex mutex(client, "/locks/ten-clients",
                             {.observer = [&](const QueueEvent& event) {
                               Say(number, event);
                               if (event.kind != QueueEvent::Kind::kCreated)
                                 count_as_queued();
                             }});
  absl::StatusOr<paddock::lock::Lease> lease = mutex.Acquire(absl::Seconds(30));
  if (lease.ok()) {
    all_queued.wait();  // So that there is a queue to look at.
    std::this_thread::sleep_for(std::chrono::milliseconds(100));  // The work.
    lease->Release();
  }
  count_as_queued();
  client.Close();  // Waits for the observer, which uses our locals.
  return lease.status();
}

}  // namespace

int main(int argc, char** argv) {
  paddock::zk::ClientOptions options;
  if (argc > 1) options.ensemble = argv[1];
  std::vector<paddock::zk::Client> clients;
  for (int i = 0; i < kClients; ++i) {
    absl::StatusOr<paddock::zk::Client> client =
        paddock::zk::Client::Connect(options);
    if (!client.ok()) {
      std::cerr << client.status() << '\n';
      return 1;
    }
    clients.push_back(*std::move(client));
  }
  std::latch all_queued(kClients);
  std::atomic<bool> failed = false;
  std::vector<std::jthread> threads;
  threads.reserve(kClients);
  for (int i = 0; i < kClients; ++i) {
    threads.emplace_back([&, i] {
      const absl::Status status = TakeATurn(clients[i], i, all_queued);
      if (status.ok()) return;
      std::osyncstream(std::cerr) << status << '\n';
      failed = true;
    });
  }
  threads.clear();
  return failed ? 1 : 0;
}
