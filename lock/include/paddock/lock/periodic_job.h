#pragma once

#include <functional>
#include <string>

#include "paddock/lock/election.h"

namespace paddock::lock {

// Runs a job on the leader of the election at `path`, once in each period. The
// start of each run is recorded in that node first, so a new leader keeps the
// rhythm, and a run that dies is not repeated before its time.
class PeriodicJob {
 public:
  // `job` runs on a thread of its own, and should return once the term is over.
  PeriodicJob(const zk::Client& client, const std::string& path,
              absl::Duration period, std::function<void(const Term&)> job);

  Candidate& candidate() { return candidate_; }

 private:
  Candidate candidate_;
};

}  // namespace paddock::lock
