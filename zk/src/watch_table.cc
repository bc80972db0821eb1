#include "zk/src/watch_table.h"

namespace paddock::zk {

bool WatchTable::Reserve(WatchKind kind, const std::string& path) {
  const Key key(kind, path);
  if (!armed_.contains(key) && !in_flight_.contains(key)) {
    if (!budget_.HasRoomFor(path)) return false;
    budget_.Add(path);
  }
  ++in_flight_[key];
  return true;
}

void WatchTable::Settle(WatchKind kind, const std::string& path,
                        const Watcher& watcher) {
  const Key key(kind, path);
  if (watcher) armed_[key].Connect(watcher);
  if (--in_flight_[key] > 0) return;
  in_flight_.erase(key);
  if (!armed_.contains(key)) budget_.RemoveOne(path);
}

void WatchTable::Fire(WatchEvent event, const std::string& path) {
  if (event != WatchEvent::kChildrenChanged)
    Fire({WatchKind::kNode, path}, event);
  if (event == WatchEvent::kChildrenChanged || event == WatchEvent::kDeleted) {
    Fire({WatchKind::kChildren, path}, event);
  }
}

void WatchTable::Fire(const Key& key, WatchEvent event) {
  auto watch = armed_.extract(key);
  if (!watch) return;
  if (!in_flight_.contains(watch.key())) budget_.RemoveOne(watch.key().second);
  watch.mapped().Emit(event);
}

void WatchTable::EndSession() {
  while (!armed_.empty())
    Fire(armed_.begin()->first, WatchEvent::kSessionEnded);
}

}  // namespace paddock::zk
