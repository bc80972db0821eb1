// Runs a job ten times a second on one instance, however many run this.

#include "paddock/lock/periodic_job.h"

#include <iostream>

#include "paddock/zk/await_stop.h"

absl::Status Run(const paddock::zk::Client& client) {
  std::stop_source done;
  const paddock::lock::PeriodicJob sweep(
      client, "/examples/sweep", absl::Milliseconds(100),
      [&done, runs = 0](const paddock::lock::Term& /*term*/) mutable {
        if (++runs == 3) done.request_stop();
      });
  if (!paddock::zk::AwaitStop(done.get_token(), absl::Seconds(30)))
    return absl::DeadlineExceededError("another instance leads");
  std::cout << "swept three times\n";
  return absl::OkStatus();
}
