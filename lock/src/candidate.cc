#include <utility>

#include "absl/cleanup/cleanup.h"
#include "lock/src/take.h"
#include "paddock/lock/election.h"
#include "paddock/zk/await_stop.h"

namespace paddock::lock {

Candidate::Candidate(const zk::Client& client, const std::string& path,
                     CandidateOptions options)
    : retry_(client.session()->options().retry),
      options_(std::move(options)),
      // Curator's latch breaks if its directory is reaped.
      lock_(QueueLock(client.session(), path, {Role::kCandidate},
                      {.data = options_.data, .keep_directory = true})),
      thread_([this](const std::stop_token& withdrawn) { Stand(withdrawn); }) {}

void Candidate::Stand(const std::stop_token& withdrawn) {
  for (int failures = 0; !withdrawn.stop_requested();) {
    absl::StatusOr<Lease> lease =
        lock_.Acquire(absl::InfiniteDuration(), withdrawn);
    {
      const std::lock_guard lock(mutex_);
      failure_ = absl::IsUnavailable(lease.status()) ? absl::OkStatus()
                                                     : lease.status();
      changed_.notify_all();
    }
    if (absl::IsCancelled(lease.status()) ||
        absl::IsInvalidArgument(lease.status()))
      return;
    const bool led = lease.ok() && Lead(*std::move(lease), withdrawn).ok();
    failures = led ? 0 : failures + 1;
    if (!led) zk::AwaitStop(withdrawn, retry_.Delay(failures));
  }
}

absl::Status Candidate::Lead(Lease lease, const std::stop_token& withdrawn) {
  std::stop_source over;
  const absl::Cleanup end = [&over] { over.request_stop(); };
  const Term term{lease.token(), over.get_token()};
  const std::stop_callback on_withdrawal(withdrawn,
                                         [&over] { over.request_stop(); });
  const auto loss = std::make_shared<zk::Latest<bool>>();
  lease.OnLoss([over, loss](const absl::Status& why) mutable {
    loss->Fail(why);
    over.request_stop();
  });
  lease.OnRevoke([over]() mutable { over.request_stop(); });
  {
    const std::lock_guard lock(mutex_);
    term_ = over;
  }
  if (absl::Status caught_up =
          options_.catch_up ? options_.catch_up(term) : absl::OkStatus();
      !caught_up.ok())
    return caught_up;
  if (!lease.held() || over.stop_requested()) return absl::OkStatus();

  const auto set_active = [this](const Lease* active) {
    const std::lock_guard lock(mutex_);
    active_ = active;
    changed_.notify_all();
  };
  set_active(&lease);
  if (options_.on_active) options_.on_active(term);
  zk::AwaitStop(term.over);
  set_active(nullptr);
  absl::Status why = loss->Get(absl::ZeroDuration()).status();
  if (absl::IsDeadlineExceeded(why))
    why = absl::CancelledError("resigned from " + lock_.path());
  if (options_.on_standby) options_.on_standby(why);
  return absl::OkStatus();
}

bool Candidate::IsActive() const {
  return active_ != nullptr && !term_.stop_requested() && active_->held();
}

bool Candidate::IsLeader() const {
  const std::lock_guard lock(mutex_);
  return IsActive();
}

absl::StatusOr<Term> Candidate::AwaitLeadership(
    absl::Duration timeout, const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  bool active = false;
  changed_.wait_until(lock, stop, zk::After(timeout), [&] {
    active = IsActive();
    return active || !failure_.ok();
  });
  if (active) return Term{active_->token(), term_.get_token()};
  if (!failure_.ok()) return failure_;
  if (stop.stop_requested())
    return absl::CancelledError("stopped waiting to lead " + lock_.path());
  return absl::DeadlineExceededError(
      absl::StrCat("was not elected in ", lock_.path(), " within ",
                   absl::FormatDuration(timeout)));
}

void Candidate::Resign() {
  std::unique_lock lock(mutex_);
  std::stop_source term = term_;
  lock.unlock();  // Users' stop callbacks run here.
  term.request_stop();
}

}  // namespace paddock::lock
