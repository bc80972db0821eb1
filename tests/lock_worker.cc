// A process that takes the lock /lock for the tests.
//
//   lock_worker ZK count FILE  4 threads each add 1 to the number in FILE, 100
//                              times, and print the number and their token
//   lock_worker ZK hold        prints "held" and, once the lease is lost, the
//                              last time at which it was held

#include <fstream>
#include <iostream>
#include <thread>
#include <vector>

#include "paddock/lock/mutex.h"

namespace {

void Count(paddock::lock::Mutex& mutex, const std::string& file) {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 100; ++i) {
        const paddock::lock::Lease lease = mutex.Acquire().value();
        int number = 0;
        std::ifstream(file) >> number;
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        std::ofstream(file) << number + 1;
        std::cout << number << ' ' << lease.token().czxid << ' '
                  << lease.token().grant << '\n';
      }
    });
  }
}

void Hold(paddock::lock::Mutex& mutex) {
  const paddock::lock::Lease lease = mutex.Acquire().value();
  std::cout << "held\n" << std::flush;
  paddock::zk::Instant last_held;
  // It spins, so that after a freeze it looks before any other thread has run.
  for (auto now = paddock::zk::Now(); lease.held(); now = paddock::zk::Now())
    last_held = now;
  std::cout << last_held.time_since_epoch().count() << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  const auto client = paddock::zk::Client::Connect(
      {.ensemble = argv[1],
       .session_timeout = absl::Seconds(argc > 3 ? 30 : 2)});
  paddock::lock::Mutex mutex(client.value(), "/lock");
  argc > 3 ? Count(mutex, argv[3]) : Hold(mutex);
}
