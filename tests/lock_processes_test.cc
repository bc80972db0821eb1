#include <csignal>
#include <fstream>
#include <sstream>

#include "absl/strings/str_split.h"
#include "paddock/lock/mutex.h"
#include "tests/harness/harness.h"

namespace paddock::lock {
namespace {

using harness::Built;
using harness::Ran;
using harness::Spawn;
using LockProcessesTest = harness::ZooKeeperTest;

TEST_F(LockProcessesTest, ProcessesThatShareOnlyAFileLoseNoUpdate) {
  const auto directory = Must(tools::ScratchDirectory::Make());
  const std::string file = directory->Path("number");
  Lease starting_gun = Must(Mutex(bystander_, "/lock").Acquire());
  std::vector<std::unique_ptr<tools::Process>> workers(4);
  for (auto& worker : workers)
    worker = Spawn({Built("lock_worker"), Direct().ensemble, "count", file});
  ASSERT_TRUE(HasChildren("/lock", 5));
  starting_gun.Release();

  std::map<int, FencingToken> token_by_number;
  for (const auto& worker : workers) {
    const Ran ran = harness::Finish(*worker);
    ASSERT_EQ(ran.status, 0) << ran;
    std::istringstream lines(ran.output);
    FencingToken token;
    for (int number = 0; lines >> number >> token.czxid >> token.grant;)
      token_by_number[number] = token;
  }
  int total = 0;
  std::ifstream(file) >> total;
  EXPECT_EQ(total, 1600);
  ASSERT_EQ(token_by_number.size(), 1600U);
  for (int number = 1; number < 1600; ++number)
    ASSERT_LT(token_by_number[number - 1], token_by_number[number]);
}

TEST_F(LockProcessesTest, FrozenHolderKnowsTheMomentItWakes) {
  const auto worker = Spawn({Built("lock_worker"), Direct().ensemble, "hold"});
  ASSERT_EQ(Must(worker->ReadLine(kPatience)), "held");
  worker->Signal(SIGSTOP);
  const Lease lease = Must(Mutex(bystander_, "/lock").Acquire(kPatience));
  const zk::Instant granted = zk::Now();
  worker->Signal(SIGCONT);
  EXPECT_LT(std::stoll(Must(worker->ReadLine(kPatience))),
            granted.time_since_epoch().count());
}

TEST_F(LockProcessesTest, TenClientsExamplePassesTheLockInOrder) {
  const Ran ran =
      harness::RunProgram({Built("ten_clients"), Direct().ensemble});
  ASSERT_EQ(ran.status, 0) << ran;
  std::map<std::string, std::vector<std::string>> nodes_by_verb;
  for (const absl::string_view line :
       absl::StrSplit(ran.output, '\n', absl::SkipEmpty())) {
    const std::vector<std::string> words = absl::StrSplit(line, ' ');
    nodes_by_verb[words.at(2)].push_back(words.back());
  }
  EXPECT_EQ(nodes_by_verb["created"].size(), 10U);
  EXPECT_EQ(nodes_by_verb["waiting"].size(), 9U);
  EXPECT_EQ(nodes_by_verb["woken,"].size(), 9U);
  EXPECT_EQ(nodes_by_verb["holds"].size(), 10U);
  EXPECT_TRUE(std::ranges::is_sorted(nodes_by_verb["holds"])) << ran;
}

TEST_F(LockProcessesTest, GuardedReportExampleRuns) {
  const Ran ran =
      harness::RunProgram({Built("guarded_report"), Direct().ensemble});
  EXPECT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(ran.output,
              testing::MatchesRegex("writing under token [0-9]+\\.0\n"));
}

TEST_F(LockProcessesTest, EachRecipesExampleRuns) {
  for (const auto& [recipe, output] : std::map<std::string, std::string>{
           {"barrier", "both are done\n"},
           {"config",
            "example.workers must be a whole number from 1 to 64; it is 8\n"},
           {"counter", "invoice 1\n"},
           {"election", "catching up\nscheduler-1 leads\n"},
           {"multi_lock", "nodes on one account: 1\n"},
           {"periodic_job", "swept three times\n"},
           {"read_write_lock", "another reader gets in: true\n"},
           {"reentrant_mutex", "still owned: true\n"},
           {"semaphore", "a third gets in: false\n"},
           {"work_queue", "sent the password reset\nsent the newsletter\n"}}) {
    const Ran ran =
        harness::RunProgram({Built(recipe + "_example"), Direct().ensemble});
    EXPECT_EQ(ran.status, 0) << ran;
    EXPECT_EQ(ran.output, output);
  }
}

}  // namespace
}  // namespace paddock::lock
