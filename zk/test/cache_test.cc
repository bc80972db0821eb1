#include <random>

#include "absl/strings/str_cat.h"
#include "paddock/zk/children_cache.h"
#include "paddock/zk/ephemeral_node.h"
#include "paddock/zk/node_cache.h"
#include "tests/harness/harness.h"

namespace paddock::zk {
namespace {

using CacheTest = harness::ZooKeeperTest;
using Contents = std::map<std::string, std::string>;

Contents ContentsOf(const ChildrenCache& cache) {
  Contents contents;
  for (const auto& [name, node] : Must(cache.Get())) contents[name] = node.data;
  return contents;
}

TEST_F(CacheTest, NodeCacheFollowsCreationChangeAndDeletion) {
  Log<std::string> seen;
  const Client client = Connect();
  const NodeCache cache(client, "/a", [&](const NodeCache::Value& node) {
    seen.Add(node ? node->data : "none");
  });
  EXPECT_EQ(seen.Take(), "none");
  Must(bystander_.Create({.path = "/a", .data = "1"}));
  EXPECT_EQ(seen.Take(), "1");
  Must(bystander_.Set("/a", "2"));
  EXPECT_EQ(seen.Take(), "2");
  ASSERT_TRUE(IsOk(bystander_.Delete("/a")));
  EXPECT_EQ(seen.Take(), "none");
  EXPECT_FALSE(Must(cache.Get()).has_value());
}

TEST_F(CacheTest, NodeCacheKeepsItsValueThroughAnOutageAndCatchesUp) {
  Log<std::string> seen;
  Must(bystander_.Create({.path = "/a", .data = "1"}));
  const Client client = Connect(Proxied(kShortSession));
  const NodeCache cache(client, "/a", [&](const NodeCache::Value& node) {
    seen.Add(node.value_or(Node()).data);
  });
  EXPECT_EQ(seen.Take(), "1");
  proxy_.Refuse();
  Must(bystander_.Set("/a", "2"));
  ASSERT_TRUE(Eventually([&] { return client.state() == State::kConnecting; }));
  EXPECT_EQ(Must(cache.Get()).value_or(Node()).data, "1");
  proxy_.Reconnect();
  EXPECT_EQ(seen.Take(), "2");
}

TEST_F(CacheTest, BadPathIsReported) {
  EXPECT_TRUE(Fails(NodeCache(bystander_, "a").Get(), Code::kInvalidArgument));
  EXPECT_TRUE(
      Fails(ChildrenCache(bystander_, "a").Get(), Code::kInvalidArgument));
}

TEST_F(CacheTest, ChildrenCacheReadsOnlyWhatChanged) {
  Log<ChildChanges> changes;
  for (int i = 0; i < 50; ++i)
    Must(bystander_.Create(
        {.path = absl::StrCat("/d/", i), .parents = Parents::kPersistent}));
  const Client client = Connect(Proxied());
  const ChildrenCache cache(client, "/d", changes.Sink());
  EXPECT_EQ(changes.Take().size(), 50U);
  Must(bystander_.Create({.path = "/d/new"}));
  EXPECT_THAT(changes.Take(), ElementsAre(testing::Key("new")));
  EXPECT_EQ(proxy_.requests(Opcode::kGetData), 51);
}

TEST_F(CacheTest, ChildrenCacheConvergesThroughSeededChangesAndFaults) {
  const Client client = Connect(Proxied(absl::Seconds(6)));
  const ChildrenCache cache(client, "/d");
  std::mt19937 random(7);
  Contents truth;
  for (int step = 1; step <= 400; ++step) {
    const std::string name = absl::StrCat(random() % 4);
    const std::string data = absl::StrCat(step);
    if (!truth.contains(name)) {
      Must(bystander_.Create({.path = "/d/" + name,
                              .data = truth[name] = data,
                              .parents = Parents::kPersistent}));
    } else if (random() % 3 == 0) {
      Must(bystander_.Set("/d/" + name, truth[name] = data));
    } else {
      truth.erase(name);
      ASSERT_TRUE(IsOk(bystander_.Delete("/d/" + name)));
      if (truth.empty()) ASSERT_TRUE(IsOk(bystander_.Delete("/d")));
    }
    if (random() % 40 == 0)
      random() % 2 == 0 ? proxy_.Reconnect() : proxy_.ExpireSessions();
    if (step % 20 == 0)
      ASSERT_TRUE(Eventually([&] { return ContentsOf(cache) == truth; }))
          << "step " << step;
  }
}

TEST_F(CacheTest, WatchesAreCappedSoThatAReconnectFitsOnePacket) {
  Client client = Connect(Proxied());
  const auto path = [](int i) {
    return absl::StrCat("/", std::string(99'000, 'w'), i);
  };
  std::vector<NodeCache> caches;
  for (int i = 0; i < 10; ++i) {
    EXPECT_TRUE(IsOk(caches.emplace_back(client, path(i)).Get()));
  }
  EXPECT_TRUE(Fails(NodeCache(client, path(10)).Get(), Code::kResourceExhausted,
                    "watched paths"));
  const int64_t id = client.session()->id();
  proxy_.Reconnect();
  Must(bystander_.Create({.path = path(9)}));
  EXPECT_TRUE(Eventually([&] { return Must(caches[9].Get()).has_value(); }));
  EXPECT_EQ(client.session()->id(), id);
}

TEST_F(CacheTest, EphemeralNodeComesBackWithItsLatestDataUntilRemoved) {
  const Client client = Connect(Proxied());
  EphemeralNode node(client, "/d/me", "1");
  ASSERT_TRUE(IsOk(node.Await()));
  node.SetData("2");
  ASSERT_TRUE(IsOk(node.Await()));
  const auto is_back_since = [&](const Node& old) {
    return Eventually([&] {
      const absl::StatusOr<Node> now = bystander_.Get("/d/me");
      return now.ok() && now->data == "2" && now->stat.czxid > old.stat.czxid;
    });
  };
  const Node first = Must(bystander_.Get("/d/me"));
  ASSERT_TRUE(IsOk(bystander_.Delete("/d/me")));
  ASSERT_TRUE(is_back_since(first));
  const Node second = Must(bystander_.Get("/d/me"));
  proxy_.ExpireSessions();
  ASSERT_TRUE(is_back_since(second));

  node.Remove();
  ASSERT_TRUE(IsOk(node.Await()));
  proxy_.ExpireSessions();
  node.SetData("3");
  ASSERT_TRUE(IsOk(node.Await()));
  EXPECT_THAT(Children("/d"), IsEmpty());
}

TEST_F(CacheTest, EphemeralNodeReplacesTheNodeOfAnEarlierSession) {
  Client earlier = Connect();
  Must(earlier.Create(
      {.path = "/me", .data = "same", .lifetime = Lifetime::kEphemeral}));
  const Client client = Connect();
  EphemeralNode node(client, "/me", "same");
  ASSERT_TRUE(IsOk(node.Await()));
  EXPECT_EQ(Must(bystander_.Get("/me")).stat.ephemeral_owner,
            client.session()->id());
}

}  // namespace
}  // namespace paddock::zk
