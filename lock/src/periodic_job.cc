#include "paddock/lock/periodic_job.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "paddock/zk/await_stop.h"
#include "paddock/zk/steps.h"

namespace paddock::lock {
namespace {

zk::Flow<absl::Status> RecordStart(zk::Steps steps, std::string path,
                                   int32_t version) {
  const absl::StatusOr<zk::Stat> set = co_await steps.Set(
      path, absl::StrCat(absl::ToUnixMillis(absl::Now())), version);
  co_return set.status();
}

// Returns once a run is due and recorded. The version check keeps a leader that
// has been deposed unawares from starting the same run as its successor.
absl::Status AwaitTurn(const zk::Steps& steps, const std::string& path,
                       absl::Duration period, const Term& term) {
  const absl::StatusOr<zk::Node> last =
      zk::Errand<absl::StatusOr<zk::Node>>{steps.session(), "read " + path,
                                           steps.GetLatest(path),
                                           zk::kDefaultTimeout, term.over}
          .Await();
  if (!last.ok()) return last.status();
  if (int64_t millis = 0; absl::SimpleAtoi(last->data, &millis)) {
    // A predecessor whose clock ran ahead costs one period at most.
    zk::AwaitStop(term.over, std::min(period, absl::FromUnixMillis(millis) +
                                                  period - absl::Now()));
  }
  return zk::Errand<absl::Status>{steps.session(), "record a run in " + path,
                                  RecordStart(steps, path, last->stat.version),
                                  zk::kDefaultTimeout, term.over}
      .Await();
}

}  // namespace

PeriodicJob::PeriodicJob(const zk::Client& client, const std::string& path,
                         absl::Duration period,
                         std::function<void(const Term&)> job)
    : candidate_(
          client, path,
          {.on_active = [this, steps = zk::Steps(client.session()), path,
                         period, job = std::move(job)](const Term& term) {
            for (int failures = 0; !term.over.stop_requested();) {
              if (!AwaitTurn(steps, path, period, term).ok()) {
                zk::AwaitStop(term.over, steps.session()->options().retry.Delay(
                                             ++failures));
              } else if (candidate_.IsLeader()) {
                failures = 0;
                job(term);
              }
            }
          }}) {}

}  // namespace paddock::lock
