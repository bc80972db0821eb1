#include "paddock/lock/election.h"

#include <random>
#include <set>

#include "paddock/lock/contenders.h"
#include "paddock/lock/periodic_job.h"
#include "paddock/zk/await_stop.h"
#include "tests/harness/harness.h"

namespace paddock::lock {
namespace {

using ElectionTest = harness::ZooKeeperTest;

TEST_F(ElectionTest, ResignationPassesTheLeadAndObserversFollow) {
  Log<LeaderObserver::Value> leaders;
  const LeaderObserver observer(bystander_, "/e", leaders.Sink());
  EXPECT_EQ(leaders.Take(), std::nullopt);
  Candidate first(bystander_, "/e", {.data = "first"});
  const Term term = Must(first.AwaitLeadership(kPatience));
  EXPECT_EQ(leaders.Take(), (Leader{"first", term.token}));
  std::optional<Candidate> second(std::in_place, bystander_, "/e",
                                  CandidateOptions{.data = "second"});
  ASSERT_TRUE(HasChildren("/e", 2));
  EXPECT_TRUE(Fails(second->AwaitLeadership(absl::Milliseconds(20)),
                    Code::kDeadlineExceeded));

  first.Resign();
  EXPECT_TRUE(term.over.stop_requested() && !first.IsLeader());
  EXPECT_GT(Must(second->AwaitLeadership(kPatience)).token, term.token);
  EXPECT_EQ(leaders.Take()->data, "second");
  ASSERT_TRUE(HasChildren("/e", 2));
  second.reset();
  EXPECT_EQ(leaders.Take()->data, "first");
}

TEST_F(ElectionTest, BadPathIsReported) {
  EXPECT_TRUE(Fails(Candidate(bystander_, "e").AwaitLeadership(),
                    Code::kInvalidArgument));
  EXPECT_TRUE(
      Fails(LeaderObserver(bystander_, "e").Get(), Code::kInvalidArgument));
}

TEST_F(ElectionTest,
       StandbyCatchesUpBeforeItIsActiveAndStandsAgainIfThatFails) {
  Log<std::string> story;
  int tries = 0;
  std::optional<Candidate> candidate;
  candidate.emplace(
      bystander_, "/e",
      CandidateOptions{
          .catch_up =
              [&, earlier = std::stop_token()](const Term& term) mutable {
                EXPECT_EQ(std::exchange(earlier, term.over).stop_requested(),
                          tries > 0);
                story.Add("catch up");
                return ++tries == 1 ? absl::UnavailableError("not yet")
                                    : absl::OkStatus();
              },
          .on_active = [&](const Term& /*term*/) { story.Add("active"); },
          .on_standby =
              [&](const absl::Status& why) {
                story.Add(std::string(why.message()));
              }});
  Must(candidate->AwaitLeadership(kPatience));
  candidate.reset();
  EXPECT_THAT(story.Copy(), ElementsAre("catch up", "catch up", "active",
                                        "resigned from /e"));
}

TEST_F(ElectionTest, CandidateRejoinsIfTheDirectoryIsDeleted) {
  const zk::Client client = Connect(Proxied());
  const Candidate candidate(client, "/e");
  const Term term = Must(candidate.AwaitLeadership(kPatience));
  proxy_.Refuse();
  ASSERT_TRUE(bystander_.Delete("/e/" + Children("/e").at(0)).ok() &&
              bystander_.Delete("/e").ok());
  proxy_.Reconnect();
  ASSERT_TRUE(zk::AwaitStop(term.over, kPatience));
  EXPECT_GT(Must(candidate.AwaitLeadership(kPatience)).token, term.token);
}

TEST_F(ElectionTest, NodeOfAnEarlierSessionIsNeverAdopted) {
  // Its create succeeds unheard, and it gives the session up before the server
  // does.
  Must(bystander_.Create({.path = "/e"}));
  const zk::Client client = Connect(Proxied(kShortSession));
  proxy_.Arm({.drop = Drop::kReply,
              .opcode = Opcode::kCreate,
              .path_part = "latch-",
              .then_refuse = true});
  const int64_t old_session = client.session()->id();
  const Candidate candidate(client, "/e");
  ASSERT_TRUE(
      Eventually([&] { return client.session()->id() != old_session; }));
  proxy_.Reconnect();
  const Term term = Must(candidate.AwaitLeadership(kPatience));
  const std::vector<Contender> nodes = Must(ListContenders(bystander_, "/e"));
  ASSERT_EQ(nodes.size(), 1U);
  EXPECT_EQ(nodes[0].stat.ephemeral_owner, client.session()->id());
  EXPECT_EQ(nodes[0].stat.czxid, term.token.czxid);
}

TEST_F(ElectionTest,
       TenCandidatesNeverOverlapThroughResignationsCutsAndClosures) {
  struct Member {
    std::unique_ptr<harness::ZooKeeperProxy> link =
        std::make_unique<harness::ZooKeeperProxy>(server().port());
    std::optional<zk::Client> client;
    std::optional<Candidate> candidate;
  };
  std::atomic<int> active = 0;
  Log<std::pair<int, FencingToken>> terms;
  std::array<Member, 10> members;
  const auto start = [&](int number) {
    Member& member = members.at(number);
    member.candidate.reset();
    member.client = Connect({.ensemble = member.link->address() + chroot_,
                             .session_timeout = kShortSession,
                             .connect_timeout = kPatience});
    member.candidate.emplace(
        *member.client, "/e",
        CandidateOptions{
            .on_active =
                [&, number](const Term& term) {
                  EXPECT_EQ(++active, 1);
                  terms.Add({number, term.token});
                },
            .on_standby = [&](const absl::Status& /*why*/) { --active; }});
  };
  for (int number = 0; number < 10; ++number) start(number);

  std::mt19937 random(4);
  auto term = terms.Take();
  for (int round = 0; round < 20; ++round) {
    Member& leader = members.at(term.first);
    const bool cut = round % 7 == 3;
    if (cut) {
      leader.link->Cut();
    } else if (random() % 3 == 0) {
      start(term.first);
    } else {
      leader.candidate->Resign();
    }
    const auto next = terms.Take();
    EXPECT_GT(next.second, term.second);
    EXPECT_LE(std::ranges::count_if(members,
                                    [](const Member& each) {
                                      return each.candidate->IsLeader();
                                    }),
              1);
    if (cut) leader.link->Reconnect();
    term = next;
  }
  EXPECT_TRUE(HasChildren("/e", 10)) << "each stands again by itself";
}

TEST_F(ElectionTest, PeriodicJobKeepsItsRhythmAcrossLeaders) {
  const absl::Duration period = absl::Milliseconds(200);
  Log<absl::Time> recorded;
  Log<int> runners;
  const auto job = [&](int number) {
    return [&, number](const Term& /*term*/) {
      recorded.Add(
          absl::FromUnixMillis(std::stoll(Must(bystander_.Get("/job")).data)));
      runners.Add(number);
    };
  };
  std::array<PeriodicJob, 2> jobs = {
      PeriodicJob(bystander_, "/job", period, job(0)),
      PeriodicJob(bystander_, "/job", period, job(1))};
  std::set<int> seen;
  for (int run = 0; run < 5; ++run)
    jobs.at(*seen.insert(runners.Take()).first).candidate().Resign();
  EXPECT_EQ(seen.size(), 2U);
  const std::vector<absl::Time> starts = recorded.Copy();
  for (size_t i = 1; i < starts.size(); ++i)
    EXPECT_GE(starts[i] - starts[i - 1], period - absl::Milliseconds(5));
}

}  // namespace
}  // namespace paddock::lock
