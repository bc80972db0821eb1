#include "zk/src/trust.h"

#include <algorithm>
#include <ctime>
#include <utility>

namespace paddock::zk {
namespace {

// Leaves half of the timeout for a reconnect, whenever the link fails.
constexpr int kBeatsPerTimeout = 6;

}  // namespace

Trust::Trust(EventLoop& loop, Heartbeat heartbeat)
    : loop_(loop), heartbeat_(std::move(heartbeat)) {}

int64_t Trust::Now() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return (int64_t{now.tv_sec} * 1'000'000'000) + now.tv_nsec;
}

void Trust::Subscribe(const Slot<bool>& slot) {
  changes_.Connect(slot);
  if (timer_ == EventLoop::TimerId()) Review();
}

void Trust::LinkUp(absl::Duration session_timeout) {
  timeout_ = absl::ToInt64Nanoseconds(session_timeout);
  linked_ = true;
  Review();
}

void Trust::WriteAnswered(int64_t sent_at) {
  Announce();  // A lapse is final for leases, even if it is noticed only now.
  if (last_write_ == 0 || sent_at - last_write_ > timeout_ / 4)
    active_since_ = sent_at;
  last_write_ = sent_at;
  const int64_t twelfths = sent_at - active_since_ >= timeout_ / 4 ? 8 : 5;
  trusted_until_ =
      std::max(trusted_until_.load(), sent_at + (timeout_ * twelfths / 12));
  next_beat_ = sent_at + (timeout_ / kBeatsPerTimeout);
  Announce();
  if (timer_ == EventLoop::TimerId()) Review();
}

void Trust::SessionEnded() {
  trusted_until_ = 0;
  next_beat_ = 0;
  last_write_ = 0;
  linked_ = false;
  Review();
}

void Trust::Announce() {
  if (trusted() == announced_) return;
  announced_ = !announced_;
  changes_.Emit(announced_);
}

void Trust::Review() {
  Announce();
  loop_.Cancel(std::exchange(timer_, {}));
  if (!changes_.HasListeners()) return;

  const int64_t now = Now();
  if (linked_ && !beating_ && now >= next_beat_) {
    beating_ = true;
    next_beat_ = now + (timeout_ / kBeatsPerTimeout);
    heartbeat_([this](const absl::Status& answer) {
      beating_ = false;
      if (absl::IsUnavailable(answer)) next_beat_ = 0;
      Review();
    });
  }
  int64_t wake = announced_ ? trusted_until_.load() : INT64_MAX;
  if (linked_ && !beating_) wake = std::min(wake, next_beat_);
  if (wake != INT64_MAX)
    timer_ =
        loop_.PostAfter(absl::Nanoseconds(wake - now), [this] { Review(); });
}

}  // namespace paddock::zk
