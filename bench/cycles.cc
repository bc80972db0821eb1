// Prints how many times a second a recipe is taken and given back, with no work
// in between. CuratorCycles.java does the same for Curator.
//
// Usage: cycles ZK RECIPE PATH SESSIONS THREADS START END
//
// It warms up until START and counts until END, in milliseconds since the
// epoch. For the queue, THREADS is the number of items that one thread
// consumes.

#include <atomic>
#include <deque>
#include <iostream>
#include <latch>
#include <thread>
#include <vector>

#include "absl/time/clock.h"
#include "paddock/lock/election.h"
#include "paddock/lock/mutex.h"
#include "paddock/lock/read_write_lock.h"
#include "paddock/lock/semaphore.h"
#include "paddock/queue/work_queue.h"

namespace paddock::bench {
namespace {

std::atomic<int64_t> cycles = 0;

void Check(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << status << '\n';
  std::_Exit(1);
}

// The recipes of one session, which its threads share.
struct Contender {
  Contender(const std::string& zk, const std::string& recipe,
            const std::string& path)
      : client(zk::Client::Connect(
                   {.ensemble = zk, .session_timeout = absl::Seconds(30)})
                   .value()),
        mutex(client, path, {.retain = recipe == "retained"}),
        both(client, path),
        semaphore(client, path, 5) {
    if (recipe == "election") candidate.emplace(client, path);
  }

  absl::Status Cycle(const std::string& recipe, int thread) {
    if (recipe == "read-write")
      return (thread % 5 == 0 ? both.write() : both.read()).Acquire().status();
    if (recipe == "semaphore") return semaphore.Acquire().status();
    if (!candidate) return mutex.Acquire().status();
    absl::Status elected = candidate->AwaitLeadership().status();
    candidate->Resign();
    return elected;
  }

  const zk::Client client;
  lock::Mutex mutex;
  const lock::ReadWriteLock both;
  const lock::Semaphore semaphore;
  std::optional<lock::Candidate> candidate;
};

double Drain(const zk::Client& client, const std::string& path, int items) {
  const queue::WorkQueue queue(client, path);
  std::latch queued(items);
  for (int i = 0; i < items; ++i) {
    queue.PutAsync(std::string(100, 'x'), 0, absl::Minutes(1),
                   [&queued](const absl::StatusOr<std::string>& id) {
                     Check(id.status());
                     queued.count_down();
                   });
  }
  queued.wait();
  const zk::Instant began = zk::Now();
  for (int i = 0; i < items; ++i) Check(queue.Take().value().Ack());
  return items / absl::ToDoubleSeconds(zk::Since(began));
}

[[noreturn]] void Run(const std::vector<std::string>& arguments) {
  const std::string& recipe = arguments.at(1);
  std::deque<Contender> sessions;
  while (std::ssize(sessions) < std::stoi(arguments.at(3)))
    sessions.emplace_back(arguments[0], recipe, arguments[2]);
  const int count = std::stoi(arguments.at(4));
  const absl::Time start = absl::FromUnixMillis(std::stoll(arguments.at(5)));
  const absl::Time end = absl::FromUnixMillis(std::stoll(arguments.at(6)));
  double rate = 0;
  if (recipe == "queue") {
    rate = Drain(sessions.front().client, arguments[2], count);
  } else {
    for (int thread = 0; thread < count; ++thread) {
      std::thread([&recipe, &session = sessions[thread % sessions.size()],
                   thread] {
        for (;; ++cycles) Check(session.Cycle(recipe, thread));
      }).detach();
    }
    absl::SleepFor(start - absl::Now());
    const int64_t before = cycles;
    absl::SleepFor(end - absl::Now());
    rate = static_cast<double>(cycles - before) /
           absl::ToDoubleSeconds(end - start);
  }
  std::cout << std::fixed << rate << '\n' << std::flush;
  std::_Exit(0);
}

}  // namespace
}  // namespace paddock::bench

int main(int argc, char** argv) {
  paddock::bench::Run({argv + 1, argv + argc});
}
