#pragma once

#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace paddock::tools {

// The form that exec takes. Make it before the fork, since it allocates.
inline std::vector<char*> Pointers(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts)
    pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Runs a program with no signal blocked and only the standard streams open, or
// exits as a shell would. Async-signal-safe.
[[noreturn]] inline void Exec(char** arguments, char** environment) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // The ZooKeeper client's are not close-on-exec.
  closefrom(STDERR_FILENO + 1);
  execvpe(arguments[0], arguments, environment);
  const bool missing = errno == ENOENT;
  for (const absl::string_view piece : std::array<absl::string_view, 3>{
           "cannot run ", arguments[0],
           missing ? ": not found\n" : ": not executable\n"}) {
    if (write(STDERR_FILENO, piece.data(), piece.size()) < 0) break;
  }
  _exit(missing ? 127 : 126);
}

}  // namespace paddock::tools
