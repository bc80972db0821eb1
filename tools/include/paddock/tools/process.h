#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace paddock::tools {

// A child process that cannot outlive its owner: it is killed by the
// destructor, and by the kernel if the thread that started it ends. It has a
// process group of its own, so a Ctrl-C reaches only the owner. Signal() is
// thread-safe.
class Process {
 public:
  struct Options {
    std::string error_file;  // Standard error is appended here.
    // "NAME=value". The owner's own PADDOCK_ variables are not passed on.
    std::vector<std::string> environment;
  };

  static absl::StatusOr<std::unique_ptr<Process>> Start(
      const std::vector<std::string>& command, Options options);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  void Signal(int number) const;

  // The next line of standard output. OUT_OF_RANGE at its end.
  absl::StatusOr<std::string> ReadLine(absl::Duration timeout);
  // The rest of standard output, or as much as comes with no longer pause.
  std::string ReadToEnd(absl::Duration timeout);
  // What the process has written to standard error so far.
  std::string Errors() const;

  // The exit status, or 128 plus the signal. Empty if it is still running.
  std::optional<int> Wait(absl::Duration timeout) const;

  // The most memory that the running process has had resident.
  int64_t PeakResidentBytes() const;

 private:
  Process(pid_t pid, int output, std::string error_file);

  const pid_t pid_;  // Reaped only by the destructor, so never somebody else's.
  const int output_;
  const std::string error_file_;
  std::string unread_;
};

}  // namespace paddock::tools
