#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "paddock/tools/process.h"

namespace paddock::harness {

inline std::string Built(const std::string& program) {
  return PADDOCK_BIN_DIR "/" + program;
}
inline std::string InSource(const std::string& path) {
  return PADDOCK_SOURCE_DIR "/" + path;
}

struct Ran {
  int status = 0;
  std::string output;
  std::string errors;
};

std::ostream& operator<<(std::ostream& out, const Ran& ran);

std::unique_ptr<tools::Process> Spawn(
    const std::vector<std::string>& command,
    std::vector<std::string> environment = {});

// Reads the rest of the output, and waits for the end.
Ran Finish(tools::Process& process);

inline Ran RunProgram(const std::vector<std::string>& command,
                      std::vector<std::string> environment = {}) {
  return Finish(*Spawn(command, std::move(environment)));
}

}  // namespace paddock::harness
