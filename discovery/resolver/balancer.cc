#include "discovery/resolver/balancer.h"

#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "paddock/discovery/routing.h"
#include "paddock/zk/random.h"
#include "src/core/lib/address_utils/sockaddr_utils.h"
#include "src/core/lib/load_balancing/lb_policy.h"
#include "src/core/lib/load_balancing/lb_policy_factory.h"

namespace paddock::discovery {
namespace {

using grpc_core::LoadBalancingPolicy;
using Subchannel = grpc_core::RefCountedPtr<grpc_core::SubchannelInterface>;

// gRPC 1.51 calls a channel's picker under one mutex.
class Picker final : public LoadBalancingPolicy::SubchannelPicker {
 public:
  explicit Picker(std::string hash_key) : hash_key_(std::move(hash_key)) {}

  // A null subchannel is one that is still making its first connection.
  void Add(uint64_t hash, Subchannel subchannel) {
    if (subchannel != nullptr) ready_.push_back(subchannel);
    hashes_.push_back(hash);
    owners_.push_back(std::move(subchannel));
  }

  LoadBalancingPolicy::PickResult Pick(
      LoadBalancingPolicy::PickArgs args) override {
    using Result = LoadBalancingPolicy::PickResult;
    std::string buffer;
    const auto key = hash_key_.empty()
                         ? absl::nullopt
                         : args.initial_metadata->Lookup(hash_key_, &buffer);
    if (!key) return Result::Complete(ready_[next_++ % ready_.size()]);
    // Waiting for the owner keeps keys from scattering while a channel starts.
    const Subchannel& owner = owners_[PickByHash(*key, hashes_)];
    if (owner == nullptr) return Result::Queue();
    return Result::Complete(owner);
  }

 private:
  const std::string hash_key_;
  size_t next_ =
      zk::Random()();  // Or short-lived clients would all start alike.
  std::vector<Subchannel> ready_;
  std::vector<uint64_t> hashes_;
  std::vector<Subchannel> owners_;
};

// Keeps a connection to each backend. An update touches only the connections
// that changed. Runs in the channel's work serializer.
class Balancer final : public LoadBalancingPolicy {
 public:
  using LoadBalancingPolicy::LoadBalancingPolicy;

  absl::string_view name() const override { return kBalancerName; }

  absl::Status UpdateLocked(UpdateArgs update) override {
    hash_key_ = update.args.GetOwnedString(kHashKeyArg).value_or("");
    service_ = update.args.GetOwnedString(kServiceArg).value_or("");
    no_backend_ = absl::UnavailableError(update.resolution_note);
    std::map<std::string, Link> previous = std::exchange(links_, {});
    for (const grpc_core::ServerAddress& address :
         update.addresses.value_or(grpc_core::ServerAddressList())) {
      const std::string key =
          grpc_sockaddr_to_string(&address.address(), false).value_or("");
      if (auto kept = previous.extract(key)) links_.insert(std::move(kept));
      Link& link = links_[key];
      if (link.subchannel == nullptr) Open(key, link, address, update.args);
      const auto* registration = static_cast<const RegistrationAttribute*>(
          address.GetAttribute(RegistrationAttribute::kKey));
      // A server that has just registered is up, however long it was down.
      if (registration != nullptr &&
          std::exchange(link.seniority, registration->seniority()) !=
              link.seniority &&
          link.health == Health::kFailed) {
        link.health = Health::kReconnecting;
        link.subchannel->ResetBackoff();
      }
    }
    for (auto& [key, link] : previous)
      link.subchannel->CancelConnectivityStateWatch(link.watch);
    Publish();
    return absl::OkStatus();
  }

  void ResetBackoffLocked() override {
    for (auto& [key, link] : links_) link.subchannel->ResetBackoff();
  }

 private:
  enum class Health : uint8_t { kNew, kReady, kReconnecting, kFailed };

  struct Link {
    Subchannel subchannel;
    grpc_core::SubchannelInterface::ConnectivityStateWatcherInterface* watch =
        nullptr;
    uint64_t hash = 0;
    int64_t seniority = 0;
    Health health = Health::kNew;
  };

  class LinkWatch final : public grpc_core::SubchannelInterface::
                              ConnectivityStateWatcherInterface {
   public:
    LinkWatch(grpc_core::RefCountedPtr<LoadBalancingPolicy> balancer,
              std::string key)
        : balancer_(std::move(balancer)), key_(std::move(key)) {}

    void OnConnectivityStateChange(grpc_connectivity_state state,
                                   absl::Status status) override {
      auto& balancer = static_cast<Balancer&>(*balancer_);
      const auto link = balancer.links_.find(key_);
      // A cancelled watch can still have news on the way.
      if (link != balancer.links_.end() && link->second.watch == this)
        balancer.OnLinkState(link->second, state, status);
    }

    grpc_pollset_set* interested_parties() override {
      return balancer_->interested_parties();
    }

   private:
    const grpc_core::RefCountedPtr<LoadBalancingPolicy> balancer_;
    const std::string key_;
  };

  void Open(const std::string& key, Link& link,
            const grpc_core::ServerAddress& address,
            const grpc_core::ChannelArgs& args) {
    link.hash = StableHash(key);
    link.subchannel = channel_control_helper()->CreateSubchannel(address, args);
    auto watch = std::make_unique<LinkWatch>(Ref(), key);
    link.watch = watch.get();
    link.subchannel->WatchConnectivityState(std::move(watch));
  }

  void OnLinkState(Link& link, grpc_connectivity_state state,
                   const absl::Status& status) {
    const Health before = link.health;
    if (state == GRPC_CHANNEL_READY) {
      link.health = Health::kReady;
    } else if (state == GRPC_CHANNEL_TRANSIENT_FAILURE) {
      link.health = Health::kFailed;
      last_failure_ = status;
      channel_control_helper()->RequestReresolution();
    } else if (before == Health::kReady) {
      link.health = Health::kReconnecting;
    }
    if (state == GRPC_CHANNEL_IDLE) link.subchannel->RequestConnection();
    if (link.health != before) Publish();
  }

  void Publish() {
    auto picker = std::make_unique<Picker>(hash_key_);
    bool any_ready = false;
    bool any_hope = false;
    for (const auto& [key, link] : links_) {
      if (link.health == Health::kReady)
        picker->Add(link.hash, link.subchannel);
      if (link.health == Health::kNew) picker->Add(link.hash, nullptr);
      any_ready = any_ready || link.health == Health::kReady;
      any_hope = any_hope || link.health != Health::kFailed;
    }
    ChannelControlHelper& helper = *channel_control_helper();
    if (any_ready)
      return helper.UpdateState(GRPC_CHANNEL_READY, {}, std::move(picker));
    if (any_hope)
      return helper.UpdateState(GRPC_CHANNEL_CONNECTING, {},
                                std::make_unique<QueuePicker>(nullptr));
    const absl::Status failure =
        links_.empty()
            ? no_backend_
            : absl::UnavailableError(absl::StrCat(
                  "no instance of the service \"", service_,
                  "\" accepts a connection; last: ", last_failure_.message()));
    helper.UpdateState(GRPC_CHANNEL_TRANSIENT_FAILURE, failure,
                       std::make_unique<TransientFailurePicker>(failure));
  }

  void ShutdownLocked() override {
    for (auto& [key, link] : std::exchange(links_, {}))
      link.subchannel->CancelConnectivityStateWatch(link.watch);
  }

  std::map<std::string, Link> links_;  // By address.
  std::string hash_key_;
  std::string service_;
  absl::Status no_backend_;
  absl::Status last_failure_;
};

class BalancerFactory final : public grpc_core::LoadBalancingPolicyFactory {
 public:
  absl::string_view name() const override { return kBalancerName; }

  grpc_core::OrphanablePtr<LoadBalancingPolicy> CreateLoadBalancingPolicy(
      LoadBalancingPolicy::Args args) const override {
    return grpc_core::MakeOrphanable<Balancer>(std::move(args));
  }

  absl::StatusOr<grpc_core::RefCountedPtr<LoadBalancingPolicy::Config>>
  ParseLoadBalancingConfig(const grpc_core::Json& /*json*/) const override {
    return grpc_core::MakeRefCounted<EmptyConfig>();
  }

 private:
  class EmptyConfig final : public LoadBalancingPolicy::Config {
    absl::string_view name() const override { return kBalancerName; }
  };
};

}  // namespace

void RegisterBalancer(grpc_core::CoreConfiguration::Builder* builder) {
  builder->lb_policy_registry()->RegisterLoadBalancingPolicyFactory(
      std::make_unique<BalancerFactory>());
}

}  // namespace paddock::discovery
