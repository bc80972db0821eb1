// Settings for a whole process, which a program takes by linking
// paddock::tuning. No library imposes them.

#include "absl/synchronization/mutex.h"

namespace {

// Debian's Abseil keeps a graph of lock order, a debugging aid that gRPC pays
// for on every mutex.
[[gnu::constructor]] void TuneProcess() {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

}  // namespace
