#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "services/gateway/test/gateway_fixture.h"

namespace paddock::gateway {
namespace {

class RaceTest : public GatewayTest,
                 public testing::WithParamInterface<std::string> {
 protected:
  // Returns the sales that the counter shows, and who answered.
  std::pair<int, std::set<std::string>> RunAb(const std::string& path) const {
    EXPECT_EQ(BodyOf(Ask("DELETE /race"))["sold"], 0);
    const harness::Ran ab =
        harness::RunProgram({"ab", "-v", "2", "-n", "1000", "-c", "50",
                             "http://" + gateway_->address + path});
    EXPECT_THAT(ab.output,
                testing::ContainsRegex(
                    "Complete requests: +1000\nFailed requests: +0\nTotal"));
    std::set<std::string> replicas;
    for (const absl::string_view line : absl::StrSplit(ab.output, '\n')) {
      if (absl::StartsWith(line, "Paddock-Instance: ")) replicas.emplace(line);
    }
    return {BodyOf(Ask("GET /race"))["sold"], replicas};
  }
};

TEST_P(RaceTest, OnlyTheLockKeepsReplicasFromLosingUpdates) {
  if (GetParam() == "postgres")
    cluster_->set_store(Must(harness::SharedPostgres().MakeDatabase()));
  Must(cluster_->Serve(3, {"inventory", "--race-demo"}));
  StartGateway({"--race-demo"});
  EXPECT_LT(RunAb("/buy").first, 1000);
  const auto [sold, replicas] = RunAb("/buyWithLock");
  EXPECT_EQ(sold, 1000);
  EXPECT_EQ(replicas.size(), 3U);
  EXPECT_THAT(BodyOf(Ask("GET /v1/stock"))["stocks"], IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Each, RaceTest, testing::Values("sqlite", "postgres"),
                         [](const auto& each) { return each.param; });

TEST_F(GatewayTest, ReplicaWithoutTheRaceDemoIsNamed) {
  Serve({"inventory"});
  StartGateway({"--race-demo"});
  EXPECT_TRUE(IsError(Ask("GET /buy"), 501, "without --race-demo"));
}

}  // namespace
}  // namespace paddock::gateway
