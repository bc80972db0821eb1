#pragma once

#include <cstdint>

#include "absl/time/time.h"
#include "paddock/lock/mutex.h"

namespace paddock::lock {

// What becomes of a node at the head of the queue that no caller is using.
enum class NextMove : uint8_t { kHandOver, kRetain, kLeave };

struct Turn {
  bool used = false;           // The node has served a grant.
  bool local_waiters = false;  // Callers of this Mutex wait.
  bool followed = false;       // Another node waits behind.
  absl::Duration age;          // Since the node reached the head.
};

inline NextMove DecideNextMove(const MutexOptions& options, const Turn& turn) {
  if (!turn.local_waiters)
    return options.retain && !turn.followed ? NextMove::kRetain
                                            : NextMove::kLeave;
  if (!turn.used) return NextMove::kHandOver;
  const bool turn_is_over = turn.followed && turn.age >= options.turn;
  return options.hand_over && !turn_is_over ? NextMove::kHandOver
                                            : NextMove::kLeave;
}

}  // namespace paddock::lock
