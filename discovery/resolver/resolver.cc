// The zk: name resolver. Linking paddock::resolver registers it.

#include "src/core/lib/resolver/resolver.h"

#include <grpc/grpc.h>

#include <mutex>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "discovery/resolver/address_feed.h"
#include "discovery/resolver/balancer.h"
#include "src/core/lib/address_utils/parse_address.h"
#include "src/core/lib/gprpp/work_serializer.h"
#include "src/core/lib/iomgr/exec_ctx.h"
#include "src/core/lib/resolver/resolver_factory.h"

namespace paddock::discovery {
namespace {

using Backends = absl::StatusOr<std::vector<Backend>>;

// gRPC would wait 20 s for a connection, and up to 120 s between two tries.
constexpr int kConnectTimeoutMillis = 5000;
constexpr int kMaxBackoffMillis = 5000;

absl::StatusOr<Target> TargetOf(const grpc_core::URI& uri) {
  const absl::StatusOr<zk::ClientOptions> defaults = OptionsFromEnvironment();
  if (!defaults.ok()) return defaults.status();
  // gRPC prints "zk:///greeter" as "zk:/greeter".
  const std::string text = uri.ToString();
  return ParseTarget(
      uri.authority().empty() ? absl::StrCat("zk://", text.substr(3)) : text,
      *defaults);
}

// Its methods run in the channel's work serializer.
class ZkResolver final : public grpc_core::Resolver {
 public:
  explicit ZkResolver(grpc_core::ResolverArgs args)
      : target_(TargetOf(args.uri)),
        args_(std::move(args.args)),
        serializer_(std::move(args.work_serializer)),
        handler_(std::move(args.result_handler)) {}

  void StartLocked() override {
    if (!target_.ok()) return Report(target_.status());
    // The feed's thread may be inside gRPC when the last channel goes, so gRPC
    // must stay initialised for good.
    static std::once_flag once;
    std::call_once(once, grpc_init);

    args_ =
        args_.Set(kServiceArg, target_->service)
            .SetIfUnset(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS,
                        kConnectTimeoutMillis)
            .SetIfUnset(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kMaxBackoffMillis);
    if (target_->balancing == Balancing::kHash)
      args_ = args_.Set(kHashKeyArg, target_->hash_key);
    feed_.emplace(*target_, [this, self = Ref()](Backends backends) {
      const grpc_core::ApplicationCallbackExecCtx callback_context;
      const grpc_core::ExecCtx context;
      serializer_->Run(
          [this, self, backends = std::move(backends)] {
            if (feed_) Report(backends);
          },
          DEBUG_LOCATION);
    });
  }

  void RequestReresolutionLocked() override {
    if (feed_) feed_->RefreshNames();
  }

 private:
  // An error is reported as an empty list with a note: gRPC's policies answer a
  // resolver's error by dialling their old addresses for ever.
  void Report(const Backends& backends) {
    Result result;
    // An argument, not a service config, which would displace the caller's own.
    result.args = args_.SetIfUnset(GRPC_ARG_LB_POLICY_NAME, kBalancerName);
    result.resolution_note = std::string(backends.status().message());
    result.addresses = grpc_core::ServerAddressList();
    for (const Backend& backend : backends.value_or(std::vector<Backend>())) {
      const auto address =
          grpc_core::StringToSockaddr(backend.address.ToString());
      if (!address.ok()) continue;
      result.addresses->push_back(
          grpc_core::ServerAddress(*address, {})
              .WithAttribute(RegistrationAttribute::kKey,
                             std::make_unique<RegistrationAttribute>(
                                 backend.instance->seniority)));
    }
    handler_->ReportResult(std::move(result));
  }

  // The feed's thread drops the last reference, outside any gRPC context, so
  // nothing that belongs to the channel may be left for the destructor.
  void ShutdownLocked() override {
    feed_.reset();
    handler_.reset();
    args_ = {};
  }

  const absl::StatusOr<Target> target_;
  grpc_core::ChannelArgs args_;
  const std::shared_ptr<grpc_core::WorkSerializer> serializer_;
  std::unique_ptr<ResultHandler> handler_;
  std::optional<AddressFeed> feed_;
};

class ZkResolverFactory final : public grpc_core::ResolverFactory {
 public:
  absl::string_view scheme() const override { return "zk"; }

  // A bad target is reported by the resolver, so that calls name the cause.
  bool IsValidUri(const grpc_core::URI& /*uri*/) const override { return true; }

  grpc_core::OrphanablePtr<grpc_core::Resolver> CreateResolver(
      grpc_core::ResolverArgs args) const override {
    return grpc_core::MakeOrphanable<ZkResolver>(std::move(args));
  }

  std::string GetDefaultAuthority(const grpc_core::URI& uri) const override {
    return grpc_core::URI::PercentEncodeAuthority(
        uri.path().substr(uri.path().rfind('/') + 1));
  }
};

// With http_proxy set, gRPC would skip the resolver and ask the proxy for a
// host named like the service.
bool BypassHttpProxy(grpc_core::ChannelStackBuilder* channel) {
  if (absl::StartsWith(channel->target(), "zk:")) {
    // The builder is not const, but in gRPC 1.51 it has no setter.
    auto& args = const_cast<grpc_core::ChannelArgs&>(channel->channel_args());
    args = args.SetIfUnset(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  }
  return true;
}

}  // namespace
}  // namespace paddock::discovery

// gRPC takes a resolver only before it initialises, so this runs ahead of every
// static constructor. The link options name it, or the linker would drop it.
extern "C" [[gnu::constructor(101)]] void PaddockRegisterZkResolver() {
  grpc_core::CoreConfiguration::RegisterBuilder(
      [](grpc_core::CoreConfiguration::Builder* builder) {
        builder->resolver_registry()->RegisterResolverFactory(
            std::make_unique<paddock::discovery::ZkResolverFactory>());
        builder->channel_init()->RegisterStage(
            GRPC_CLIENT_CHANNEL, 0, paddock::discovery::BypassHttpProxy);
        paddock::discovery::RegisterBalancer(builder);
      });
}
