#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "paddock/zk/session.h"
#include "zk/src/path_budget.h"

namespace paddock::zk {

enum class WatchKind : uint8_t { kNode, kChildren };

// The watches that the server holds for this session, and who waits on each.
// An entry stays until it fires, even when nobody waits any more, because the C
// client cannot remove a watch safely. Not thread-safe.
class WatchTable {
 public:
  // Takes room for a watch that is about to be asked for. False if none is
  // left.
  bool Reserve(WatchKind kind, const std::string& path);
  // Ends a reservation. `watcher` is null if the server armed nothing.
  void Settle(WatchKind kind, const std::string& path, const Watcher& watcher);

  void Fire(WatchEvent event, const std::string& path);
  void EndSession();

 private:
  using Key = std::pair<WatchKind, std::string>;

  void Fire(const Key& key, WatchEvent event);

  std::map<Key, Signal<WatchEvent>> armed_;
  std::map<Key, int> in_flight_;
  PathBudget budget_{kMaxWatchedPathBytes};  // Each key of either map, once.
};

}  // namespace paddock::zk
