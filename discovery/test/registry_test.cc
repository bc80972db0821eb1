#include "paddock/discovery/registration.h"
#include "paddock/discovery/registry_watcher.h"
#include "tests/harness/harness.h"

namespace paddock::discovery {
namespace {

using RegistryTest = harness::ZooKeeperTest;
using Ids = std::vector<std::string>;

std::unique_ptr<Registration> Register(const zk::Client& client,
                                       const std::string& id,
                                       const std::string& service = "greeter") {
  auto registration = Must(Registration::Start(
      client, {.service = service, .id = id, .endpoint = {"127.0.0.1", 1}}));
  EXPECT_TRUE(IsOk(registration->Await()));
  return registration;
}

Ids IdsIn(const InstanceList& instances) {
  Ids ids;
  for (const auto& instance : instances) ids.push_back(instance->id);
  return ids;
}

TEST_F(RegistryTest, WatcherFollowsJoinsAndDeparturesFromAnEmptyStart) {
  Log<Ids> lists;
  const zk::Client client = Connect();
  Watcher watcher(client, "greeter");
  const zk::Subscription subscription = watcher.Subscribe(
      [&](const auto& now) { lists.Add(IdsIn(now->instances)); });
  EXPECT_THAT(lists.Take(), IsEmpty());
  auto a = Register(bystander_, "a");
  EXPECT_THAT(lists.Take(), ElementsAre("a"));
  const auto b = Register(bystander_, "b");
  EXPECT_THAT(lists.Take(), ElementsAre("a", "b"));
  a = nullptr;
  EXPECT_THAT(lists.Take(), ElementsAre("b"));
  b->Withdraw();
  EXPECT_THAT(lists.Take(), IsEmpty());

  // As when ZooKeeper reaps the container.
  ASSERT_TRUE(IsOk(bystander_.Delete("/services/greeter")));
  const auto c = Register(bystander_, "c");
  EXPECT_THAT(lists.Take(), ElementsAre("c"));
}

TEST_F(RegistryTest, GarbledRecordIsSkippedAndHidesNoOther) {
  const auto good = Register(bystander_, "good");
  Must(bystander_.Create({.path = "/services/greeter/bad", .data = "{"}));
  const Membership membership = Must(Watcher(bystander_, "greeter").Get());
  EXPECT_THAT(IdsIn(membership.instances), ElementsAre("good"));
  EXPECT_THAT(membership.skipped, ElementsAre(testing::Key("bad")));
}

TEST_F(RegistryTest, NamesCannotLeaveTheirDirectory) {
  const zk::Endpoint endpoint{"h", 1};
  EXPECT_TRUE(Fails(Registration::Start(bystander_, {.service = "../locks",
                                                     .endpoint = endpoint}),
                    Code::kInvalidArgument, "service name"));
  EXPECT_TRUE(Fails(
      Registration::Start(bystander_,
                          {.service = "s", .id = "a/b", .endpoint = endpoint}),
      Code::kInvalidArgument, "slash"));
  EXPECT_TRUE(Fails(Watcher(bystander_, "a/b").Get(), Code::kInvalidArgument,
                    "service name"));
  EXPECT_THAT(Children("/"), IsEmpty());
}

TEST_F(RegistryTest, WipedRegistryEmptiesNoListAtOnceButTheDeadDoGo) {
  Log<Ids> lists;
  const auto own = Must(tools::LocalZooKeeper::Start());
  const zk::ClientOptions options{.ensemble = own->address(),
                                  .session_timeout = kShortSession,
                                  .connect_timeout = kPatience};
  const zk::Client caller = Connect(options);
  const zk::Client survivor = Connect(options);
  zk::Client casualty = Connect(options);
  const auto alive = Register(survivor, "alive");
  const auto dead = Register(casualty, "dead");
  Watcher watcher(caller, "greeter");
  ASSERT_TRUE(
      Eventually([&] { return Must(watcher.Get()).instances.size() == 2; }));
  const zk::Subscription subscription = watcher.Subscribe(
      [&](const auto& now) { lists.Add(IdsIn(now->instances)); });

  own->Kill();
  casualty.Close();
  own->WipeData();
  ASSERT_TRUE(IsOk(own->Restart()));
  Ids list;
  int unchanged = 0;
  while ((list = lists.Take()) == Ids{"alive", "dead"}) ++unchanged;
  EXPECT_GE(unchanged, 2) << "once before the wipe, and at least once after";
  EXPECT_THAT(list, ElementsAre("alive"));
}

TEST_F(RegistryTest, RegistryWatcherSeesServicesThatAreNew) {
  Log<RegistryChange> changes;
  const auto greeter = Register(bystander_, "g");
  const zk::Client client = Connect();
  const RegistryWatcher watcher(client, changes.Sink());
  EXPECT_THAT(IdsIn(changes.Take().joined), ElementsAre("g"));
  auto orders = Register(bystander_, "o", "orders");
  RegistryChange change;
  while ((change = changes.Take()).joined.empty())
    EXPECT_THAT(change.left, IsEmpty());
  EXPECT_EQ(change.service, "orders");
  EXPECT_EQ(Must(ReadRegistry(bystander_)).size(), 2U);
  orders = nullptr;
  EXPECT_THAT(IdsIn(changes.Take().left), ElementsAre("o"));
}

TEST_F(RegistryTest, WithdrawalIsSeenAtOnceAfterTheCallersOwnExpiry) {
  Log<Ids> lists;
  const auto server = Register(bystander_, "a");
  const zk::Client caller = Connect(Proxied());
  Watcher watcher(caller, "greeter");
  const zk::Subscription subscription = watcher.Subscribe(
      [&](const auto& now) { lists.Add(IdsIn(now->instances)); });
  EXPECT_THAT(lists.Take(), ElementsAre("a"));
  proxy_.ExpireSessions();
  EXPECT_THAT(lists.Take(), ElementsAre("a"));
  server->Withdraw();
  EXPECT_THAT(lists.Take(), IsEmpty());  // A grace would outlast the wait.
}

}  // namespace
}  // namespace paddock::discovery
