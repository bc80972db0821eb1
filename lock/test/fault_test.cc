#include <future>
#include <random>
#include <thread>

#include "absl/strings/str_cat.h"
#include "lock/src/ticket.h"
#include "paddock/lock/mutex.h"
#include "tests/harness/harness.h"

namespace paddock::lock {
namespace {

using LockFaultTest = harness::ZooKeeperTest;
using Result = absl::StatusOr<Lease>;

constexpr char kPath[] = "/a";

TEST_F(LockFaultTest, LostCreateReplyLeavesNoOrphan) {
  Must(bystander_.Create({.path = kPath}));
  const zk::Client client = Connect(Proxied());
  proxy_.Arm({Drop::kReply, Opcode::kCreate, "lock-"});
  Lease lease = Must(Mutex(client, kPath).Acquire(absl::Seconds(10)));
  EXPECT_EQ(proxy_.faults_fired(), 1);
  EXPECT_THAT(Children(kPath),
              ElementsAre(testing::EndsWith("-lock-0000000000")));
  lease.Release();
  EXPECT_TRUE(HasChildren(kPath, 0));
}

TEST_F(LockFaultTest, TimeoutWhileTheCreateIsInDoubtLeavesNoOrphan) {
  Must(bystander_.Create({.path = kPath}));
  const zk::Client client = Connect(Proxied());
  const int64_t session = client.session()->id();
  proxy_.Arm({.drop = Drop::kReply,
              .opcode = Opcode::kCreate,
              .path_part = "lock-",
              .then_refuse = true});
  Mutex mutex(client, kPath);
  EXPECT_TRUE(
      Fails(mutex.Acquire(absl::Milliseconds(300)), Code::kDeadlineExceeded));
  ASSERT_TRUE(HasChildren(kPath, 1));
  ASSERT_TRUE(
      Eventually([&] { return client.state() == zk::State::kSuspended; }));
  EXPECT_TRUE(Fails(mutex.TryAcquire(), Code::kUnavailable, "no link"));
  proxy_.Reconnect();
  EXPECT_TRUE(HasChildren(kPath, 0));
  EXPECT_EQ(client.session()->id(), session)
      << "the expiry cleaned up, not the lock";
}

TEST_F(LockFaultTest, ReleaseWhoseDeleteIsLostStillFreesTheLock) {
  const zk::Client client = Connect(Proxied());
  Lease lease = Must(Mutex(client, kPath).Acquire());
  proxy_.Arm({Drop::kRequest, Opcode::kDelete, "lock-"});
  lease.Release();
  EXPECT_TRUE(IsOk(Mutex(bystander_, kPath).Acquire(absl::Seconds(10))));
  EXPECT_EQ(proxy_.faults_fired(), 1);
}

TEST_F(LockFaultTest, HolderWhoseLinkIsCutIsToldBeforeTheNextIsGranted) {
  Log<std::string> story;
  const zk::Client client = Connect(Proxied(kShortSession));
  Lease lease = Must(Mutex(client, kPath).Acquire());
  lease.OnLoss(
      [&](const absl::Status& why) { story.Add(std::string(why.message())); });
  proxy_.Cut();
  const Lease next = Must(Mutex(bystander_, kPath).Acquire(kPatience));
  EXPECT_THAT(
      story.Copy(),
      ElementsAre(
          "lost the lock /a: ZooKeeper has not confirmed the session in time"));
  EXPECT_FALSE(lease.held());
  EXPECT_GT(next.token(), lease.token());
}

TEST_F(LockFaultTest, LossIsReportedEvenWhileACallbackBlocks) {
  Log<absl::Status> losses;
  Log<bool> finished;
  const zk::Client client = Connect(Proxied());
  Mutex mutex(client, kPath);
  mutex.AcquireAsync(kPatience, [&](Result lease) {
    lease->OnLoss(losses.Sink());
    proxy_.ExpireSessions();
    finished.Add(Fails(losses.Take(), Code::kAborted, "expired"));
  });
  EXPECT_TRUE(finished.Take());
}

TEST_F(LockFaultTest, QuickReconnectKeepsTheLease) {
  zk::Client client = Connect(Proxied());
  const Lease lease = Must(Mutex(client, kPath).Acquire());
  proxy_.Reconnect();
  Must(client.Get("/"));
  EXPECT_TRUE(lease.held());
  EXPECT_TRUE(Fails(Mutex(bystander_, kPath).TryAcquire(), Code::kAborted));
}

TEST_F(LockFaultTest, LossIsFinalEvenIfTheSessionSurvives) {
  Log<Result> results;
  const zk::Client client = Connect(Proxied(absl::Seconds(6)));
  const int64_t session = client.session()->id();
  Mutex mutex(client, kPath, {.retain = true});
  const Lease lease = Must(mutex.Acquire());
  mutex.AcquireAsync(kPatience, results.Sink());
  proxy_.Refuse();
  ASSERT_TRUE(Eventually([&] { return !lease.held(); }));
  proxy_.Reconnect();

  const Lease next = Must(results.Take());
  EXPECT_GT(next.token().czxid, lease.token().czxid)
      << "a lost node was handed on";
  EXPECT_FALSE(lease.held());
  EXPECT_EQ(client.session()->id(), session);
  EXPECT_EQ(Children(kPath).size(), 1U);
}

TEST_F(LockFaultTest, DeletingTheHoldersNodeEndsItsLease) {
  Log<absl::Status> losses;
  const zk::Client client = Connect();
  Lease lease = Must(Mutex(client, kPath).Acquire());
  ASSERT_TRUE(
      IsOk(bystander_.Delete(absl::StrCat(kPath, "/", Children(kPath).at(0)))));
  ASSERT_TRUE(Eventually([&] { return !lease.held(); }));
  lease.OnLoss(losses.Sink());
  EXPECT_TRUE(Fails(losses.Take(), Code::kAborted, "deleted"));
}

TEST_F(LockFaultTest, ClosingTheClientEndsLeasesAndWaits) {
  Log<Result> results;
  auto client = std::make_unique<zk::Client>(Connect());
  Mutex mutex(*client, kPath);
  const Lease lease = Must(mutex.Acquire());
  mutex.AcquireAsync(kPatience, results.Sink());
  client = nullptr;
  EXPECT_FALSE(lease.held());
  EXPECT_TRUE(Fails(results.Take(), Code::kCancelled, "closed"));
  EXPECT_TRUE(Fails(mutex.Acquire(), Code::kCancelled, "closed"));
  EXPECT_THAT(Children(kPath), IsEmpty());
}

TEST_F(LockFaultTest, WaiterRejoinsAfterAnExpiry) {
  Log<Result> results;
  Lease lease = Must(Mutex(bystander_, kPath).Acquire());
  const zk::Client client = Connect(Proxied());
  Mutex mutex(client, kPath);
  mutex.AcquireAsync(kPatience, results.Sink());
  ASSERT_TRUE(HasChildren(kPath, 2));
  const std::vector<std::string> before = Children(kPath);
  proxy_.ExpireSessions();
  ASSERT_TRUE(Eventually([&] {
    const std::vector<std::string> now = Children(kPath);
    return now.size() == 2 && now != before;
  }));
  EXPECT_EQ(results.size(), 0U);
  lease.Release();
  EXPECT_TRUE(Must(results.Take()).held());
}

TEST_F(LockFaultTest, WaiterWhoseNodeWasDeletedIsNotGrantedOnIt) {
  Log<Result> results;
  Lease lease = Must(Mutex(bystander_, kPath).Acquire());
  const std::string holder = Children(kPath).at(0);
  Mutex mutex(bystander_, kPath);
  mutex.AcquireAsync(kPatience, results.Sink());
  ASSERT_TRUE(HasChildren(kPath, 2));
  for (const std::string& name : Children(kPath)) {
    if (name != holder)
      ASSERT_TRUE(IsOk(bystander_.Delete(absl::StrCat(kPath, "/", name))));
  }
  lease.Release();
  const Lease next = Must(results.Take());
  EXPECT_EQ(
      next.token().czxid,
      Must(bystander_.Get(absl::StrCat(kPath, "/", Children(kPath).at(0))))
          .stat.czxid);
}

TEST_F(LockFaultTest, SequenceAtItsLimitIsNeverGrantedAndStartsAgain) {
  Log<absl::Status> ends;
  Lease lease = Must(Mutex(bystander_, kPath).Acquire());
  const zk::Client client = Connect(Proxied());
  std::shared_ptr<Ticket> ticket;
  client.session()->loop().Post([&] {
    ticket = Ticket::Join(
        client.session(), {.directory = kPath, .sequence_limit = 1},
        {.created =
             [](const std::string&) { ADD_FAILURE() << "it joined the queue"; },
         .ended = ends.Sink()});
  });
  // Its own node, then the directory, which is still in use.
  ASSERT_TRUE(
      Eventually([&] { return proxy_.requests(Opcode::kDelete) >= 2; }));
  lease.Release();
  EXPECT_TRUE(Fails(ends.Take(), Code::kAborted));
  client.session()->loop().Flush();
  const Lease next = Must(Mutex(bystander_, kPath).Acquire());
  EXPECT_THAT(Children(kPath), ElementsAre(testing::EndsWith("0000000000")));
}

TEST_F(LockFaultTest, SeededLinkFaultsGiveNoOverlapAndNoOrphan) {
  std::vector<zk::Client> clients;
  std::vector<std::unique_ptr<Mutex>> mutexes;
  for (int i = 0; i < 3; ++i) {
    clients.push_back(Connect(Proxied(absl::Seconds(6))));
    mutexes.push_back(std::make_unique<Mutex>(
        clients.back(), kPath,
        MutexOptions{.hand_over = i != 0, .turn = absl::Milliseconds(1)}));
  }
  std::atomic<int> inside = 0;
  Log<FencingToken> tokens;
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int i = 0; i < 6; ++i) {
    threads.emplace_back([&, i](const std::stop_token& stop) {
      std::mt19937 random(i);
      while (!stop.stop_requested()) {
        const Result lease = mutexes[i % 3]->Acquire(
            absl::Microseconds(1 + (random() % 20'000)));
        if (!lease.ok()) continue;
        EXPECT_EQ(++inside, 1);
        tokens.Add(lease->token());
        absl::SleepFor(absl::Microseconds(200));
        --inside;
      }
    });
  }
  std::mt19937 random(99);
  const std::array opcodes = {Opcode::kCreate, Opcode::kDelete,
                              Opcode::kGetChildren, Opcode::kGetData};
  for (int fault = 1; fault <= 30; ++fault) {
    proxy_.Arm({random() % 2 == 0 ? Drop::kRequest : Drop::kReply,
                opcodes.at(random() % opcodes.size())});
    const size_t grants = tokens.size();
    ASSERT_TRUE(Eventually([&] {
      return proxy_.faults_fired() == fault && tokens.size() > grants + 5;
    }));
  }
  threads.clear();
  const std::vector<FencingToken> granted = tokens.Copy();
  EXPECT_EQ(std::ranges::adjacent_find(granted, std::greater_equal()),
            granted.end());
  EXPECT_TRUE(HasChildren(kPath, 0));
}

}  // namespace
}  // namespace paddock::lock
