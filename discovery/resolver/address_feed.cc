#include "discovery/resolver/address_feed.h"

#include <optional>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "paddock/discovery/routing.h"

namespace paddock::discovery {
namespace {

constexpr absl::Duration kLookUpInterval = absl::Seconds(1);

// These are never destroyed: a channel may be open while the process exits.
zk::EventLoop& FeedLoop() {
  static auto* loop = new zk::EventLoop;
  return *loop;
}

zk::EventLoop& BlockingLoop() {
  static auto* loop = new zk::EventLoop;
  return *loop;
}

// Finds the live value under `key`, or makes one. Feed loop only.
template <typename Value, typename Key, typename Make>
std::shared_ptr<Value> Share(const Key& key, Make make) {
  static auto* pool = new std::map<Key, std::weak_ptr<Value>>;
  std::erase_if(*pool,
                [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Value> value = (*pool)[key].lock();
  if (!value) (*pool)[key] = value = make();
  return value;
}

}  // namespace

// Runs on the feed loop.
class AddressFeed::State : public std::enable_shared_from_this<State> {
  // Wraps `step` for any thread. It is skipped if the feed has stopped.
  template <typename Step>
  auto OnFeedLoop(const Step& step) {
    return [weak = weak_from_this(), step](auto... arguments) {
      FeedLoop().Post([weak, step, ... arguments = std::move(arguments)] {
        const std::shared_ptr<State> self = weak.lock();
        if (self && self->report_) step(arguments...);
      });
    };
  }

 public:
  State(Target target, Report report)
      : target_(std::move(target)), report_(std::move(report)) {}

  void Start() {
    client_ = Share<absl::StatusOr<zk::Client>>(
        std::pair(target_.zk.ensemble, target_.zk.session_timeout), [this] {
          return std::make_shared<absl::StatusOr<zk::Client>>(
              zk::Client::Start(target_.zk));
        });
    if (!client_->ok()) return report_(client_->status());
    watcher_ =
        Share<Watcher>(std::pair(client_.get(), target_.service), [this] {
          return std::make_shared<Watcher>(**client_, target_.service);
        });
    subscription_ = watcher_->Subscribe(
        OnFeedLoop([this](const absl::StatusOr<Membership>& membership) {
          if (!membership.ok()) return Fail(membership.status());
          instances_ = SelectInstances(membership->instances, target_);
          Publish();
        }));
    connect_timer_ = FeedLoop().PostAfter(target_.zk.connect_timeout, [this] {
      if (instances_) return;
      BlockingLoop().Post([ensemble = (*client_)->session()->ensemble(),
                           fail = OnFeedLoop([this](const absl::Status& why) {
                             Fail(why);
                           })] { fail(zk::ExplainUnreachable(ensemble)); });
    });
  }

  void Stop() {
    report_ = nullptr;
    FeedLoop().Cancel(connect_timer_);
    subscription_ = {};
    watcher_ = nullptr;
    // The last owner closes the session, which can take seconds.
    BlockingLoop().Post([client = std::move(client_)] {});
  }

  void RefreshNames() {
    if (names_.empty() || std::exchange(refresh_due_, true)) return;
    FeedLoop().PostAfter(kLookUpInterval, OnFeedLoop([this] {
                           refresh_due_ = false;
                           for (auto& [endpoint, name] : names_)
                             LookUp(endpoint, name);
                         }));
  }

 private:
  struct Name {
    std::optional<absl::StatusOr<zk::Endpoint>> address;  // Empty at first.
    bool looking_up = false;
  };

  void Fail(const absl::Status& why) {
    if (instances_) return;
    report_(absl::UnavailableError(absl::StrCat(
        "cannot find the service \"", target_.service, "\": ", why.message())));
  }

  void LookUp(const zk::Endpoint& endpoint, Name& name) {
    if (std::exchange(name.looking_up, true)) return;
    auto record =
        OnFeedLoop([this, endpoint](
                       const absl::StatusOr<std::vector<zk::Endpoint>>& found) {
          Name& known = names_[endpoint];
          known.looking_up = false;
          // A server is still where it was when only DNS is down.
          if (found.ok()) {
            known.address = found->front();
          } else if (!known.address || !known.address->ok()) {
            known.address = found.status();
          }
          Publish();
        });
    BlockingLoop().Post([endpoint, record] { record(zk::Resolve(endpoint)); });
  }

  void Publish() {
    std::vector<Backend> backends;
    std::map<zk::Endpoint, Name> names;
    bool awaits_name = false;
    absl::Status unresolved;
    for (const auto& instance : *instances_) {
      if (instance->endpoint.IsNumeric()) {
        backends.push_back({instance, instance->endpoint});
        continue;
      }
      Name& name = names[instance->endpoint] = names_[instance->endpoint];
      if (!name.address) {
        awaits_name = true;
        LookUp(instance->endpoint, name);
      } else if (name.address->ok()) {
        backends.push_back({instance, **name.address});
      } else {
        unresolved = name.address->status();
      }
    }
    names_ = std::move(names);
    if (!unresolved.ok()) RefreshNames();
    if (backends.empty() && awaits_name) return;
    report_(backends.empty()
                ? NoBackend(unresolved)
                : absl::StatusOr<std::vector<Backend>>(std::move(backends)));
  }

  absl::Status NoBackend(const absl::Status& unresolved) const {
    std::string message =
        absl::StrCat("no instance of the service \"", target_.service, "\"");
    if (!target_.version.empty())
      absl::StrAppend(&message, " with version \"", target_.version, "\"");
    if (unresolved.ok())
      return absl::UnavailableError(absl::StrCat(
          message, " is registered in ZooKeeper at ", target_.zk.ensemble));
    return absl::UnavailableError(
        absl::StrCat(message, " has an address: ", unresolved.message()));
  }

  const Target target_;
  Report report_;  // Null once stopped.
  std::shared_ptr<absl::StatusOr<zk::Client>> client_;
  std::shared_ptr<Watcher> watcher_;
  zk::Subscription subscription_;
  zk::EventLoop::TimerId connect_timer_;
  std::optional<InstanceList> instances_;
  std::map<zk::Endpoint, Name> names_;
  bool refresh_due_ = false;
};

AddressFeed::AddressFeed(Target target, Report report)
    : state_(std::make_shared<State>(std::move(target), std::move(report))) {
  FeedLoop().Post([state = state_] { state->Start(); });
}

AddressFeed::~AddressFeed() {
  FeedLoop().Post([state = std::move(state_)] { state->Stop(); });
}

void AddressFeed::RefreshNames() {
  FeedLoop().Post([state = state_] { state->RefreshNames(); });
}

}  // namespace paddock::discovery
