// Plain gRPC channels to zk: targets, against real server processes.

#include <grpcpp/create_channel.h>

#include <csignal>
#include <set>
#include <thread>

#include "absl/strings/str_cat.h"
#include "paddock/discovery/registration.h"
#include "paddock/discovery/watcher.h"
#include "paddock/greeter/v1/greeter.grpc.pb.h"
#include "paddock/runtime/completion.h"
#include "tests/harness/harness.h"

namespace paddock {
namespace {

using Addresses = std::set<std::string>;

class Greeters {
 public:
  explicit Greeters(const std::string& target)
      : stub_(greeter::v1::GreeterService::NewStub(
            grpc::CreateChannel(target, grpc::InsecureChannelCredentials()))) {}

  // The instance that answered.
  absl::StatusOr<std::string> Call(const std::string& user = "",
                                   absl::Duration timeout = kPatience) {
    grpc::ClientContext context;
    context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
    if (!user.empty()) context.AddMetadata("user", user);
    greeter::v1::SayHelloResponse response;
    const grpc::Status status = stub_->SayHello(&context, {}, &response);
    if (!status.ok()) return runtime::FromGrpc(status);
    return response.instance();
  }

  // Waits until twelve calls in a row succeed, on exactly these instances.
  bool Reach(const Addresses& expected) {
    return Eventually([&] {
      Addresses reached;
      for (int i = 0; i < 12; ++i) {
        const absl::StatusOr<std::string> instance =
            Call("", absl::Milliseconds(250));
        if (!instance.ok()) return false;
        reached.insert(*instance);
      }
      return reached == expected;
    });
  }

 private:
  std::unique_ptr<greeter::v1::GreeterService::Stub> stub_;
};

class ResolverTest : public harness::ZooKeeperTest {
 protected:
  std::string Target(const std::string& query = "") const {
    return absl::StrCat("zk://", Direct().ensemble, "/greeter", query);
  }

  tools::LocalServer& Serve(std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), "greeter");
    return *Must(cluster_->Serve(flags));
  }

  const std::unique_ptr<tools::LocalCluster> cluster_ =
      MakeCluster(Direct(kShortSession));
};

TEST_F(ResolverTest, SpreadsCallsEvenly) {
  const Addresses all = {Serve().address, Serve().address, Serve().address};
  Greeters greeters(Target());
  ASSERT_TRUE(greeters.Reach(all));
  std::map<std::string, int> calls;
  for (int i = 0; i < 300; ++i) ++calls[Must(greeters.Call())];
  for (const std::string& address : all) EXPECT_EQ(calls[address], 100);
}

TEST_F(ResolverTest, FindsALateJoinerWithoutPolling) {
  const std::string first = Serve().address;
  Greeters greeters(absl::StrCat("zk://", Proxied().ensemble, "/greeter"));
  ASSERT_TRUE(greeters.Reach({first}));
  EXPECT_TRUE(greeters.Reach({first, Serve().address}));
  EXPECT_EQ(proxy_.requests(Opcode::kGetChildren), 2)
      << "one listing at the start, and one for the change";
}

TEST_F(ResolverTest, DropsAKilledServerWithinTheSessionTimeout) {
  const tools::LocalServer& victim = Serve();
  const std::string survivor = Serve().address;
  Greeters greeters(Target());
  ASSERT_TRUE(greeters.Reach({victim.address, survivor}));
  const zk::Instant killed = zk::Now();
  victim.process->Signal(SIGKILL);
  EXPECT_TRUE(greeters.Reach({survivor}));
  EXPECT_LT(zk::Since(killed), kShortSession);
  EXPECT_TRUE(HasChildren("/services/greeter", 1));
}

TEST_F(ResolverTest, DropsAFrozenServerAndFindsItWhenItRegistersAgain) {
  const tools::LocalServer& sleeper = Serve();
  const std::string other = Serve().address;
  Greeters greeters(Target());
  ASSERT_TRUE(greeters.Reach({sleeper.address, other}));
  // Its connection stays open, so only the registry can tell.
  sleeper.process->Signal(SIGSTOP);
  ASSERT_TRUE(HasChildren("/services/greeter", 1));
  EXPECT_TRUE(greeters.Reach({other}));
  sleeper.process->Signal(SIGCONT);
  EXPECT_TRUE(greeters.Reach({sleeper.address, other}));
}

TEST_F(ResolverTest, WithNoInstanceFailsPromptlyAndKeepsWatching) {
  Greeters greeters(Target());
  EXPECT_TRUE(Fails(greeters.Call("", absl::Seconds(2)), Code::kUnavailable,
                    "no instance of the service \"greeter\""));
  const tools::LocalServer& server = Serve();
  ASSERT_TRUE(greeters.Reach({server.address}));
  server.process->Signal(SIGTERM);
  EXPECT_EQ(server.process->Wait(kPatience), 0);
  EXPECT_TRUE(Eventually([&] {
    return bool(Fails(greeters.Call(), Code::kUnavailable, "is registered"));
  }));
}

TEST_F(ResolverTest, GracefulStopFailsNoCall) {
  const tools::LocalServer& leaver = Serve();
  const std::string other = Serve().address;
  Greeters greeters(Target());
  ASSERT_TRUE(greeters.Reach({leaver.address, other}));
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) ASSERT_TRUE(IsOk(greeters.Call()));
    });
  }
  leaver.process->Signal(SIGTERM);
  EXPECT_EQ(leaver.process->Wait(kPatience), 0);
}

TEST_F(ResolverTest, CallsGoOnWhileZooKeeperIsAway) {
  const std::string address = Serve().address;
  const zk::Client clock = Connect(Proxied(absl::Seconds(1)));
  Greeters greeters(absl::StrCat("zk://", Proxied().ensemble,
                                 "/greeter?session_timeout=500ms"));
  ASSERT_TRUE(greeters.Reach({address}));
  proxy_.Refuse();
  while (clock.state() != zk::State::kConnecting)
    ASSERT_TRUE(IsOk(greeters.Call()));
  proxy_.Reconnect();
  EXPECT_TRUE(greeters.Reach({address, Serve().address}));
}

TEST_F(ResolverTest, HashKeepsEachKeyOnOneInstanceFromTheFirstCall) {
  const Addresses all = {Serve().address, Serve().address, Serve().address};
  std::map<std::string, std::string> owners;
  Addresses used;
  for (int channel = 0; channel < 3; ++channel) {
    Greeters greeters(Target("?lb=hash&hash_key=user"));
    for (int i = 0; i < 60; ++i) {
      const std::string user = absl::StrCat(i);
      const std::string instance = Must(greeters.Call(user));
      EXPECT_EQ(owners.emplace(user, instance).first->second, instance);
      used.insert(instance);
    }
    EXPECT_TRUE(greeters.Reach(all)) << "calls without the key take turns";
  }
  EXPECT_EQ(used, all);
}

TEST_F(ResolverTest, VersionSelectsInstances) {
  Serve({"--service-version", "1"});
  const std::string second = Serve({"--service-version", "2"}).address;
  EXPECT_TRUE(Greeters(Target("?version=2")).Reach({second}));
  EXPECT_TRUE(Fails(Greeters(Target("?version=3")).Call(), Code::kUnavailable,
                    "with version \"3\""));
}

TEST_F(ResolverTest, ResolvesAnAdvertisedHostName) {
  const std::string address = Serve({"--advertise", "localhost"}).address;
  EXPECT_THAT(address, testing::StartsWith("localhost:"));
  EXPECT_EQ(Must(Greeters(Target()).Call()), address);
}

TEST_F(ResolverTest, ServerThatRestartsOnItsPortIsUsedAgain) {
  const tools::LocalServer& first = Serve();
  Greeters greeters(Target());
  ASSERT_TRUE(greeters.Reach({first.address}));
  first.process->Signal(SIGKILL);
  ASSERT_TRUE(Eventually([&] {
    return bool(Fails(greeters.Call(), Code::kUnavailable, "\"greeter\""));
  }));
  EXPECT_TRUE(greeters.Reach({Serve({"--listen", first.address}).address}));
}

TEST_F(ResolverTest, BadTargetAndUnreachableZooKeeperNameTheCause) {
  EXPECT_TRUE(Fails(Greeters(Target("?lb=best")).Call(), Code::kUnavailable,
                    "unknown policy lb=best"));
  const std::string nowhere = tools::LoopbackAddress(tools::FreePort());
  EXPECT_TRUE(Fails(
      Greeters("zk://" + nowhere + "/greeter?connect_timeout=100ms").Call(),
      Code::kUnavailable,
      "\"greeter\": cannot reach ZooKeeper at " + nowhere +
          " (connection refused)"));
}

TEST_F(ResolverTest, ChannelsShareOneWatcherAndMayCloseAtAnyMoment) {
  const std::string address = Serve().address;
  const std::string target =
      absl::StrCat("zk://", Proxied().ensemble, "/greeter");
  Greeters keeper(target);
  ASSERT_TRUE(keeper.Reach({address}));
  for (int i = 0; i < 100; ++i)
    Greeters(target).Call("", absl::Microseconds(20 * i)).IgnoreError();
  EXPECT_EQ(Must(Greeters(target).Call()), address);
  EXPECT_EQ(proxy_.requests(Opcode::kGetChildren), 1);
}

}  // namespace
}  // namespace paddock
