#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "paddock/discovery/target.h"
#include "paddock/discovery/watcher.h"

namespace paddock::discovery {

// An instance with an address that can be dialled.
struct Backend {
  std::shared_ptr<const Instance> instance;
  zk::Endpoint address;  // Numeric.
};

// Everything the zk: resolver does that is not gRPC's business: it turns a
// target into lists of backends. Feeds share one client for each ensemble and
// one watcher for each service. Thread-safe, and no call blocks.
class AddressFeed {
 public:
  // Gets at least one backend, or an error that says why there is none.
  using Report = std::function<void(absl::StatusOr<std::vector<Backend>>)>;

  // `report` runs on a thread that all feeds share, and may still run for a
  // moment after the feed is gone.
  AddressFeed(Target target, Report report);
  ~AddressFeed();
  AddressFeed(const AddressFeed&) = delete;
  AddressFeed& operator=(const AddressFeed&) = delete;

  // Looks up instances' host names again, at most once a second.
  void RefreshNames();

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace paddock::discovery
