#pragma once

#include <cstdint>

namespace paddock::lock {

// What a node in a queue stands for.
enum class Role : uint8_t {
  kMutex,
  kReader,
  kWriter,
  kPermit,
  kCandidate,
  kMember
};

inline const char* ToString(Role role) {
  constexpr const char* kNames[] = {"mutex",  "read",      "write",
                                    "permit", "candidate", "member"};
  return kNames[static_cast<int>(role)];
}

}  // namespace paddock::lock
