#include "paddock/tools/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <iterator>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "paddock/zk/clock.h"
#include "tools/local/exec.h"

namespace paddock::tools {
namespace {

// Between fork and exec only async-signal-safe calls are allowed.
[[noreturn]] void BecomeChild(pid_t parent, int output, const char* error_file,
                              char** arguments, char** environment) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(127);
  setpgid(0, 0);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(open(error_file, O_WRONLY | O_CREAT | O_APPEND, 0600), STDERR_FILENO);
  Exec(arguments, environment);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Process>> Process::Start(
    const std::vector<std::string>& command, Options options) {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!absl::StartsWith(*variable, "PADDOCK_"))
      options.environment.emplace_back(*variable);
  }
  std::vector<char*> arguments = Pointers(command);
  std::vector<char*> environment = Pointers(options.environment);
  std::array<int, 2> output{};
  if (pipe2(output.data(), O_CLOEXEC) != 0)
    return absl::ErrnoToStatus(errno, "cannot make a pipe");
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid == 0)
    BecomeChild(parent, output[1], options.error_file.c_str(), arguments.data(),
                environment.data());
  const int error = errno;
  close(output[1]);
  if (pid < 0) {
    close(output[0]);
    return absl::ErrnoToStatus(error,
                               absl::StrCat("cannot start ", command.front()));
  }
  return absl::WrapUnique(
      new Process(pid, output[0], std::move(options.error_file)));
}

Process::Process(pid_t pid, int output, std::string error_file)
    : pid_(pid), output_(output), error_file_(std::move(error_file)) {}

Process::~Process() {
  Signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
  close(output_);
}

void Process::Signal(int number) const { kill(pid_, number); }

absl::StatusOr<std::string> Process::ReadLine(absl::Duration timeout) {
  const zk::Instant start = zk::Now();
  while (unread_.find('\n') == std::string::npos) {
    pollfd readable{.fd = output_, .events = POLLIN};
    const int64_t left = std::clamp<int64_t>(
        absl::ToInt64Milliseconds(timeout - zk::Since(start)), 0, INT32_MAX);
    const int ready = poll(&readable, 1, static_cast<int>(left));
    if (ready == 0)
      return absl::DeadlineExceededError(
          absl::StrCat("no output within ", absl::FormatDuration(timeout)));
    if (ready < 0) continue;
    std::array<char, 4096> buffer{};
    const ssize_t size = read(output_, buffer.data(), buffer.size());
    if (size <= 0 && unread_.empty())
      return absl::OutOfRangeError("the output has ended");
    unread_.append(size > 0 ? std::string(buffer.data(), size) : "\n");
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

std::string Process::ReadToEnd(absl::Duration timeout) {
  std::string output;
  for (absl::StatusOr<std::string> line; (line = ReadLine(timeout)).ok();)
    absl::StrAppend(&output, *line, "\n");
  return output;
}

std::string Process::Errors() const {
  std::ifstream file(error_file_);
  return {std::istreambuf_iterator<char>(file),
          std::istreambuf_iterator<char>()};
}

std::optional<int> Process::Wait(absl::Duration timeout) const {
  const zk::Instant deadline = zk::After(timeout);
  while (true) {
    siginfo_t end{};
    waitid(P_PID, pid_, &end, WEXITED | WNOHANG | WNOWAIT);
    if (end.si_pid != 0)
      return end.si_status + (end.si_code == CLD_EXITED ? 0 : 128);
    if (zk::Now() >= deadline) return std::nullopt;
    absl::SleepFor(absl::Milliseconds(2));
  }
}

int64_t Process::PeakResidentBytes() const {
  std::ifstream status(absl::StrCat("/proc/", pid_, "/status"));
  int64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

}  // namespace paddock::tools
