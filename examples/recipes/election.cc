// Stands, turns active, and is seen by an observer.

#include "paddock/lock/election.h"

#include <iostream>

absl::Status Run(const paddock::zk::Client& client) {
  const paddock::lock::Candidate candidate(
      client, "/examples/scheduler",
      {.data = "scheduler-1",
       .catch_up = [](const paddock::lock::Term& /*term*/) {
         std::cout << "catching up\n";
         return absl::OkStatus();
       }});
  const auto term = candidate.AwaitLeadership(absl::Seconds(5));
  if (!term.ok()) return term.status();
  const auto leader =
      paddock::lock::LeaderObserver(client, "/examples/scheduler").Get();
  if (leader.ok() && *leader) std::cout << (*leader)->data << " leads\n";
  return leader.status();
}
