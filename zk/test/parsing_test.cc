#include <set>

#include "paddock/zk/ensemble.h"
#include "paddock/zk/path.h"
#include "paddock/zk/unique_id.h"
#include "tests/harness/harness.h"

namespace paddock::zk {
namespace {

TEST(Path, AcceptsAbsolutePathsInAnyScript) {
  for (const char* path : {"/", "/a", "/a/b.c/...", "/größe/尺寸", "/a b"})
    EXPECT_TRUE(IsOk(ValidatePath(path))) << path;
}

TEST(Path, RefusesWhatCouldEscapeOrTheServerForbids) {
  for (const char* path :
       {"", "a", "/a/", "//a", "/a/../b", "/.", "/a\n", "/\x7f", "/\xff",
        "/\xc3", "/\xc0\xaf", "/😀", "/\uf8ff"}) {
    EXPECT_TRUE(
        Fails(ValidatePath(path), Code::kInvalidArgument, "bad znode path"))
        << path;
  }
  EXPECT_TRUE(
      Fails(ValidatePath(std::string("/a\0b", 4)), Code::kInvalidArgument));
  EXPECT_TRUE(Fails(ValidateName("a/b"), Code::kInvalidArgument, "slash"));
}

TEST(Path, SplitsAndJoinsAtTheRoot) {
  EXPECT_EQ(JoinPath("/", "a"), "/a");
  EXPECT_EQ(ParentOf("/a"), "/");
  EXPECT_EQ(ParentOf("/a/b"), "/a");
  EXPECT_EQ(NameOf("/a/b"), "b");
}

TEST(Ensemble, ReadsHostsPortsAndChroot) {
  const Ensemble ensemble =
      Must(ParseEnsemble("one, two:2182,[::1]:2183/shop/eu"));
  EXPECT_THAT(ensemble.servers,
              ElementsAre(Endpoint{"one", 2181}, Endpoint{"two", 2182},
                          Endpoint{"::1", 2183}));
  EXPECT_EQ(ensemble.chroot, "/shop/eu");
  EXPECT_EQ(Must(ParseEnsemble("one:1/")).chroot, "");
}

TEST(Ensemble, RefusesMalformedText) {
  for (const char* text :
       {"", "a:", "a:x", "a:65536", "a:-1", "a,,b", "::1:2181", "[::1",
        "a:1/b/", "/chroot", "zk://a:1"}) {
    EXPECT_TRUE(Fails(ParseEnsemble(text), Code::kInvalidArgument, "HOST:PORT"))
        << text;
  }
}

TEST(RetryPolicy, DelaysDoubleUpToTheCapWithJitter) {
  const RetryPolicy policy{.first_delay = absl::Milliseconds(10),
                           .max_delay = absl::Milliseconds(50)};
  for (const auto& [failures, ceiling] :
       {std::pair(1, 10), {2, 20}, {3, 40}, {4, 50}, {1000, 50}}) {
    std::set<absl::Duration> delays;
    for (int i = 0; i < 100; ++i) delays.insert(policy.Delay(failures));
    EXPECT_GE(*delays.begin(), absl::Milliseconds(ceiling) / 2);
    EXPECT_LE(*delays.rbegin(), absl::Milliseconds(ceiling));
    EXPECT_GT(delays.size(), 50U);
  }
}

TEST(UniqueId, IsAVersion7UuidThatStartsWithTheTime) {
  const int64_t before = absl::ToUnixMillis(absl::Now());
  const std::string id = UniqueId();
  EXPECT_THAT(id, testing::MatchesRegex("[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-["
                                        "89ab][0-9a-f]{3}-[0-9a-f]{12}"));
  EXPECT_NEAR(
      std::stoll(id.substr(0, 8) + id.substr(9, 4), nullptr, 16) - before, 0,
      10'000);
  EXPECT_NE(id, UniqueId());
}

TEST(EventLoop, RunsTimersInOrderOfTimeAndSkipsCancelledOnes) {
  Log<int> ran;
  EventLoop loop;
  loop.Post([&] {
    loop.PostAfter(absl::Milliseconds(200), [&] { ran.Add(2); });
    loop.PostAfter(absl::ZeroDuration(), [&] { ran.Add(1); });
    loop.Cancel(loop.PostAfter(absl::ZeroDuration(), [&] { ran.Add(0); }));
  });
  EXPECT_EQ(ran.Take(), 1);
  EXPECT_EQ(ran.Take(), 2);
}

}  // namespace
}  // namespace paddock::zk
