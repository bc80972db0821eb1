#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

#include "paddock/zk/session.h"

namespace paddock::zk {

// Knows, with no word from a server, until when the session must be alive.
//
// A write that the quorum answered proves that the leader counted the session
// alive after the write was sent. Trust runs for two thirds of the timeout from
// that sending. The last third covers clock drift and the delay with which
// followers report a client's activity to the leader.
//
// That delay fits in a third only for a client that has been active at the pace
// of heartbeats. The leader may have last heard of an idle one half a timeout
// ago, so the first writes after a pause earn five twelfths.
//
// trusted() and Now() are thread-safe; the rest runs on the loop.
class Trust {
 public:
  using Heartbeat = std::function<void(Done<absl::Status>)>;

  Trust(EventLoop& loop, Heartbeat heartbeat);

  // Nanoseconds on a clock that also runs while the machine sleeps.
  static int64_t Now();
  bool trusted() const { return Now() < trusted_until_; }

  void Subscribe(const Slot<bool>& slot);
  void LinkUp(absl::Duration session_timeout);
  void LinkDown() { linked_ = false; }
  void WriteAnswered(int64_t sent_at);
  void SessionEnded();

 private:
  void Announce();
  void Review();

  EventLoop& loop_;
  const Heartbeat heartbeat_;
  std::atomic<int64_t> trusted_until_ = 0;
  int64_t next_beat_ = 0;
  int64_t last_write_ = 0;
  int64_t active_since_ = 0;
  int64_t timeout_ = 0;
  bool announced_ = false;
  bool linked_ = false;
  bool beating_ = false;
  EventLoop::TimerId timer_;
  Signal<bool> changes_;
};

}  // namespace paddock::zk
