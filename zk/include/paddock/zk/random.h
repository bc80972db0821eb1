#pragma once

#include <random>

namespace paddock::zk {

// This thread's generator, for ids and jitter; not for secrets. Abseil's seeds
// itself in a way that TSan, in a user's program too, takes for a race.
inline std::mt19937_64& Random() {
  thread_local std::mt19937_64 generator = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  return generator;
}

}  // namespace paddock::zk
