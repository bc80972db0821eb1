#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace paddock::tools {

// A command with our standard streams and terminal, in a process group that
// cannot outlive us. The group's leader is a watchdog, which kills it when we
// die or stop showing life.
class ProcessGroup {
 public:
  // Call it before any thread is started.
  static void BlockItsSignals();

  // `variable` is "NAME=value".
  static absl::StatusOr<std::unique_ptr<ProcessGroup>> Start(
      const std::vector<std::string>& command, const std::string& variable,
      absl::Duration longest_silence);
  // Kills what is left of the group.
  ~ProcessGroup();
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;

  void Signal(int number) const;  // Thread-safe.
  void ShowLife() const;

  // The command's exit status, or 128 plus the signal. Empty if it still runs.
  std::optional<int> Wait(absl::Duration timeout);
  // Whether the watchdog has struck.
  bool cut_short() const;

 private:
  ProcessGroup() = default;

  bool LendTerminal() const;  // False unless we have it.

  int lifeline_ = -1;
  pid_t watchdog_ = -1;
  pid_t command_ = -1;
  std::optional<int> status_;
  int terminal_ = -1;
};

}  // namespace paddock::tools
