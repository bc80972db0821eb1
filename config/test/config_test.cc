#include "paddock/config/config.h"

#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

#include "absl/strings/str_cat.h"
#include "paddock/config/setting.h"
#include "tests/harness/harness.h"

namespace paddock::config {
namespace {

class ConfigTest : public harness::ZooKeeperTest {
 protected:
  const Config config_{bystander_};
};

TEST_F(ConfigTest, SetsComparesAndRollsBack) {
  EXPECT_TRUE(Fails(config_.Get("a"), Code::kNotFound, "a has no value"));
  EXPECT_TRUE(
      Fails(config_.Set("a", "x", 1), Code::kAborted, "version 0, not 1"));
  const std::string bytes("one\n\0", 5);
  EXPECT_EQ(Must(config_.Set("a", bytes, 0)), 1);
  EXPECT_EQ(Must(config_.Set("a", bytes)), 1);
  EXPECT_EQ(Must(config_.Set("a", "", 1)), 2);
  EXPECT_TRUE(Fails(config_.Set("a", "late", 1), Code::kAborted));
  EXPECT_EQ(Must(config_.Rollback("a", 1)), 3);
  EXPECT_EQ(Must(config_.Get("a")).data, bytes);
  EXPECT_TRUE(Fails(config_.Rollback("a", 9), Code::kNotFound, "no version 9"));
  EXPECT_TRUE(Fails(config_.Set("a/1", "x"), Code::kInvalidArgument));
  EXPECT_TRUE(Fails(config_.Set("b", std::string(kMaxValueBytes + 1, 'x')),
                    Code::kInvalidArgument, "limit"));
  EXPECT_THAT(Must(config_.Keys()), ElementsAre("a"));
}

TEST_F(ConfigTest, StoredFormatOfVersion1OpensWhole) {
  Must(bystander_.Create({.path = "/config/a/1",
                          .data = "1700000000000\nold",
                          .parents = zk::Parents::kPersistent}));
  Must(bystander_.Set("/config/a", "new"));
  EXPECT_THAT(
      Must(config_.History("a")),
      ElementsAre(testing::Field(&Value::data, "new"),
                  Value{"old", 1, absl::FromUnixSeconds(1'700'000'000)}));
}

TEST_F(ConfigTest, RivalsEachMakeOneVersionAndTheHistoryIsBoundedWithNoGap) {
  Log<std::pair<int64_t, std::string>> writes;
  std::vector<std::jthread> threads(3);
  for (int writer = 0; writer < 3; ++writer) {
    threads[writer] = std::jthread([&, writer] {
      const zk::Client client = Connect();
      for (int i = 0; i < 15; ++i) {
        const std::string data = absl::StrCat(writer, "-", i);
        writes.Add(
            {Config(client).Set("a", data, std::nullopt, kPatience).value_or(0),
             data});
      }
    });
  }
  threads.clear();
  const auto all = writes.Copy();
  const std::map<int64_t, std::string> by_version(all.begin(), all.end());
  EXPECT_EQ(by_version.size(), 45U);
  const std::vector<Value> history = Must(config_.History("a"));
  EXPECT_EQ(history.size(), kHistoryLength + 1U);
  for (const Value& value : history)
    EXPECT_EQ(value.data, by_version.at(value.version));
  EXPECT_TRUE(HasChildren("/config/a", kHistoryLength));
}

TEST_F(ConfigTest, WriteWhoseReplyIsLostKnowsItsOutcomeEvenAfterARivalsWrite) {
  Log<absl::StatusOr<int64_t>> versions;
  const zk::Client client = Connect(Proxied());
  Must(config_.Set("a", "first"));
  proxy_.Arm({Drop::kRequest, Opcode::kSetData, "/a"});
  EXPECT_EQ(Must(Config(client).Set("a", "second", 1)), 2);

  proxy_.Arm({.drop = Drop::kReply,
              .opcode = Opcode::kSetData,
              .path_part = "/a",
              .then_refuse = true});
  Config(client).SetAsync("a", "ours", std::nullopt, kPatience,
                          versions.Sink());
  ASSERT_TRUE(Eventually([&] {
    return proxy_.faults_fired() == 2 &&
           client.state() == zk::State::kSuspended;
  }));
  EXPECT_EQ(Must(config_.Set("a", "theirs")), 4);
  proxy_.Reconnect();
  EXPECT_EQ(Must(versions.Take()), 3);
  EXPECT_EQ(Must(config_.Get("a")).data, "theirs");

  proxy_.Arm({.drop = Drop::kRequest,
              .opcode = Opcode::kSetData,
              .path_part = "/a",
              .then_refuse = true});
  Config(client).SetAsync("a", "same", 4, kPatience, versions.Sink());
  ASSERT_TRUE(Eventually([&] {
    return proxy_.faults_fired() == 3 &&
           client.state() == zk::State::kSuspended;
  }));
  Must(config_.Set("a", "same", 4));
  proxy_.Reconnect();
  EXPECT_TRUE(Fails(versions.Take(), Code::kDeadlineExceeded, "who wrote it"));
}

TEST_F(ConfigTest, BadValueIsRefusedAndTheLastGoodOneStaysEvenForANewcomer) {
  Log<int64_t> changes;
  Log<absl::Status> refusals;
  const zk::Client client = Connect(Proxied());
  const Setting<int64_t> limit(Config(client), WholeNumber("limit", 1, 99), 7,
                               {changes.Sink(), refusals.Sink()});
  ASSERT_TRUE(IsOk(limit.Await()));
  EXPECT_EQ(*limit.Get(), 7);
  EXPECT_TRUE(
      Fails(limit.Publish("100"), Code::kInvalidArgument, "from 1 to 99"));
  Must(limit.Publish("\xEF\xBB\xBF 8\r\n"));
  EXPECT_EQ(changes.Take(), 8);
  Must(config_.Set("limit", "many"));
  EXPECT_TRUE(Fails(refusals.Take(), Code::kInvalidArgument,
                    "refused version 2 of limit"));
  EXPECT_EQ(*limit.Get(), 8);

  const Setting<int64_t> newcomer(config_, WholeNumber("limit", 1, 99), 7);
  ASSERT_TRUE(IsOk(newcomer.Await()));
  EXPECT_EQ(*newcomer.Get(), 8);

  proxy_.ExpireSessions();
  Must(config_.Set("limit", "9"));
  EXPECT_EQ(changes.Take(), 9);
  EXPECT_EQ(refusals.size(), 0U);

  proxy_.Refuse();
  for (const char* missed : {"10", "11", "bad"})
    Must(config_.Set("limit", missed));
  proxy_.Reconnect();
  EXPECT_EQ(changes.Take(), 11);
}

TEST(ReadFiles, TakesAFileOrAFoldersVisibleFilesAsTheyAre) {
  const auto folder = Must(tools::ScratchDirectory::Make());
  std::ofstream(folder->Path("a.json")) << "{}\r\n";
  std::ofstream(folder->Path(".a.json.swp")) << "x";
  std::filesystem::create_symlink("a.json", folder->Path("b"));
  using testing::Pair;
  EXPECT_THAT(Must(ReadFiles(folder->Path(""))),
              ElementsAre(Pair("a.json", "{}\r\n"), Pair("b", "{}\r\n")));
  EXPECT_THAT(Must(ReadFiles(folder->Path("b"))),
              ElementsAre(Pair("b", "{}\r\n")));
  EXPECT_TRUE(Fails(ReadFiles(folder->Path("none")), Code::kInvalidArgument,
                    "none: No such file"));
  std::filesystem::resize_file(folder->Path("a.json"), kMaxValueBytes + 1);
  EXPECT_TRUE(Fails(ReadFiles(folder->Path("")), Code::kInvalidArgument,
                    "more than 524288 bytes"));
}

}  // namespace
}  // namespace paddock::config
