#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace paddock::inventory {

inline constexpr int64_t kPracticeUnits = 1'000'000'000;

// One number in the shared database, apart from real stock, with no guard of
// any kind. It starts at kPracticeUnits. Not thread-safe: each has a connection
// of its own.
class PracticeCounter {
 public:
  virtual ~PracticeCounter() = default;

  virtual absl::StatusOr<int64_t> Read() = 0;
  virtual absl::Status Write(int64_t units) = 0;  // Durably.
};

// `url` names a store that OpenStore has made. The counter's table is made
// here, so other databases never have it.
absl::StatusOr<std::unique_ptr<PracticeCounter>> OpenPracticeCounter(
    const std::string& url);

}  // namespace paddock::inventory
