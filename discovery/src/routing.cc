#include "paddock/discovery/routing.h"

#include <xxhash.h>

#include <algorithm>
#include <tuple>

namespace paddock::discovery {

InstanceList SelectInstances(const InstanceList& instances,
                             const Target& target) {
  InstanceList selected = instances;
  std::ranges::sort(selected, [](const auto& a, const auto& b) {
    return std::tie(a->endpoint, b->seniority) <
           std::tie(b->endpoint, a->seniority);
  });
  const auto repeats = std::ranges::unique(selected, {}, &Instance::endpoint);
  selected.erase(repeats.begin(), repeats.end());
  std::erase_if(selected, [&target](const auto& instance) {
    return !instance->enabled ||
           (!target.version.empty() && instance->version != target.version);
  });
  return selected;
}

uint64_t StableHash(absl::string_view text) {
  return XXH64(text.data(), text.size(), 0);
}

size_t PickByHash(absl::string_view key, std::span<const uint64_t> members) {
  const uint64_t hashed_key = StableHash(key);
  size_t best = 0;
  uint64_t best_score = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    // The finaliser of SplitMix64.
    uint64_t score = hashed_key ^ members[i];
    score = (score ^ (score >> 30)) * 0xbf58476d1ce4e5b9;
    score = (score ^ (score >> 27)) * 0x94d049bb133111eb;
    score ^= score >> 31;
    if (score > best_score) std::tie(best, best_score) = std::tuple(i, score);
  }
  return best;
}

}  // namespace paddock::discovery
