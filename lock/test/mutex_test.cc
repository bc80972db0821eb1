#include "paddock/lock/mutex.h"

#include <malloc.h>

#include <deque>
#include <filesystem>
#include <thread>

#include "tests/harness/harness.h"

namespace paddock::lock {
namespace {

using MutexTest = harness::ZooKeeperTest;
using Result = absl::StatusOr<Lease>;

constexpr char kPath[] = "/locks/a";

// A session of its own that joins the queue, and logs what it sees there.
struct Contender {
  explicit Contender(zk::Client own) : client(std::move(own)) {}

  void Queue() {
    mutex.AcquireAsync(kPatience, results.Sink(), stop.get_token());
    ExpectEvents({QueueEvent::Kind::kCreated, QueueEvent::Kind::kWaitsFor});
  }

  void ExpectEvents(const std::vector<QueueEvent::Kind>& kinds) {
    for (const QueueEvent::Kind kind : kinds)
      EXPECT_EQ(events.Take().kind, kind);
  }

  Log<QueueEvent> events;
  Log<Result> results;
  std::stop_source stop;
  zk::Client client;
  Mutex mutex{client, kPath, {.observer = events.Sink()}};
};

TEST_F(MutexTest, LeaseHoldsTheLockUntilItIsDestroyed) {
  const zk::Client client = Connect();
  Mutex mutex(client, kPath, {.data = "me"});
  Mutex rival(bystander_, kPath);
  {
    const Lease lease = Must(mutex.TryAcquire());
    EXPECT_TRUE(lease.held());
    const zk::Node node =
        Must(bystander_.Get(std::string(kPath) + "/" + Children(kPath).at(0)));
    EXPECT_EQ(node.data, "me");
    EXPECT_EQ(lease.token(), (FencingToken{node.stat.czxid, 0}));
    EXPECT_TRUE(Fails(mutex.TryAcquire(), Code::kAborted, "taken"));
    EXPECT_TRUE(Fails(rival.TryAcquire(), Code::kAborted, "taken"));
  }
  EXPECT_TRUE(HasChildren(kPath, 0));
  EXPECT_TRUE(IsOk(rival.TryAcquire()));
}

TEST_F(MutexTest, BadPathIsRefused) {
  EXPECT_TRUE(Fails(Mutex(bystander_, "locks").Acquire(),
                    Code::kInvalidArgument, "\"locks\""));
}

TEST_F(MutexTest, SessionsAreServedInOrderOfArrivalAndAReleaseWakesOne) {
  Mutex first(bystander_, kPath);
  Lease lease = Must(first.Acquire());
  std::deque<Contender> queue;
  for (int i = 0; i < 8; ++i) queue.emplace_back(Connect(Proxied())).Queue();

  for (int turn = 0; turn < 8; ++turn) {
    const FencingToken before = lease.token();
    lease.Release();
    lease = Must(queue[turn].results.Take());
    // A holder reads its own node a moment after the grant: the turn's ninth
    // read.
    ASSERT_TRUE(Eventually(
        [&] { return proxy_.requests(Opcode::kGetData) == 9 * (turn + 1); }));
    EXPECT_GT(lease.token(), before);
    queue[turn].ExpectEvents(
        {QueueEvent::Kind::kWoken, QueueEvent::Kind::kHolds});
    // Any notification would have reached a session before this reply.
    for (Contender& contender : queue) Must(contender.client.Get("/"));
    // One wakes each new holder, and one tells each old one of its own delete.
    EXPECT_EQ(proxy_.notifications(), (2 * turn) + 1);
    for (const Contender& contender : queue)
      EXPECT_EQ(contender.results.size() + contender.events.size(), 0U);
  }
}

TEST_F(MutexTest, WaiterWhosePredecessorGivesUpKeepsWaiting) {
  Mutex holder(bystander_, kPath);
  Lease lease = Must(holder.Acquire());
  Contender quitter(Connect());
  quitter.Queue();
  Contender patient(Connect());
  patient.Queue();

  quitter.stop.request_stop();
  EXPECT_TRUE(Fails(quitter.results.Take(), Code::kCancelled));
  patient.ExpectEvents({QueueEvent::Kind::kWoken, QueueEvent::Kind::kWaitsFor});
  EXPECT_EQ(patient.results.size(), 0U);
  lease.Release();
  EXPECT_TRUE(IsOk(patient.results.Take()));
}

TEST_F(MutexTest, WaiterThatTimesOutLeavesNoNode) {
  Log<Result> results;
  Mutex holder(bystander_, kPath);
  const Lease lease = Must(holder.Acquire());
  zk::Client client = Connect();
  Mutex mutex(client, kPath);
  EXPECT_TRUE(Fails(mutex.Acquire(absl::Milliseconds(50)),
                    Code::kDeadlineExceeded, kPath));
  mutex.AcquireAsync(absl::Milliseconds(50), results.Sink());
  EXPECT_TRUE(Fails(results.Take(), Code::kDeadlineExceeded));
  // These give up before their create is answered.
  for (int i = 0; i < 20; ++i)
    EXPECT_TRUE(Fails(mutex.Acquire(absl::Microseconds(1 + (20 * i))),
                      Code::kDeadlineExceeded));
  Must(client.Get("/"));
  EXPECT_TRUE(HasChildren(kPath, 1));
}

TEST_F(MutexTest, StopTokenCancelsABlockedCaller) {
  Mutex holder(bystander_, kPath);
  const Lease lease = Must(holder.Acquire());
  Mutex mutex(bystander_, kPath);
  {
    const std::jthread caller([&](const std::stop_token& stop) {
      EXPECT_TRUE(Fails(mutex.Acquire(absl::InfiniteDuration(), stop),
                        Code::kCancelled));
      EXPECT_TRUE(Fails(mutex.Acquire(absl::InfiniteDuration(), stop),
                        Code::kCancelled));
    });
    ASSERT_TRUE(HasChildren(kPath, 2));
  }
  EXPECT_TRUE(HasChildren(kPath, 1));
}

TEST_F(MutexTest, DestroyingTheMutexCancelsWaitersButNotTheLease) {
  Log<Result> results;
  auto mutex =
      std::make_unique<Mutex>(bystander_, kPath, MutexOptions{.retain = true});
  Lease lease = Must(mutex->Acquire());
  mutex->AcquireAsync(kPatience, results.Sink());
  mutex = nullptr;
  EXPECT_TRUE(Fails(results.Take(), Code::kCancelled));
  EXPECT_TRUE(lease.held());
  lease.Release();
  EXPECT_TRUE(HasChildren(kPath, 0));
}

TEST_F(MutexTest, ThousandsOfLocalWaitersShareOneNodeAndNoThread) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"),
                         {});
  };
  Log<FencingToken> tokens;
  const zk::Client client = Connect();
  Mutex mutex(client, kPath);
  Lease lease = Must(mutex.Acquire());
  const auto threads_before = threads();
  // A sanitizer's allocator reports nothing here.
  const size_t bytes_before = mallinfo2().uordblks;
  for (int i = 0; i < 10'000; ++i)
    mutex.AcquireAsync(kPatience,
                       [&](const Result& next) { tokens.Add(next->token()); });
  EXPECT_LE(threads(), threads_before);
  const size_t bytes_each = (mallinfo2().uordblks - bytes_before) / 10'000;
  RecordProperty("bytes_each", static_cast<int>(bytes_each));
  EXPECT_LT(bytes_each, 2048U);
  lease.Release();
  ASSERT_TRUE(Eventually([&] { return tokens.size() == 10'000; }));
  int64_t grant = 0;
  for (const FencingToken& token : tokens.Copy())
    ASSERT_EQ(token, (FencingToken{lease.token().czxid, ++grant}));
}

TEST_F(MutexTest, BusyProcessYieldsAfterItsTurn) {
  const zk::Client client = Connect();
  Mutex busy(client, kPath);
  // Each grant queues the next before it ends, so a local waiter is always
  // there.
  std::atomic<int> grants = 0;
  std::atomic<bool> stopped = false;
  const std::stop_source stop;
  std::function<void(const Result&)> again = [&](const Result& lease) {
    ++grants;
    if (lease.ok())
      return busy.AcquireAsync(kPatience, again, stop.get_token());
    stopped = true;
  };
  busy.AcquireAsync(kPatience, again);
  EXPECT_TRUE(Eventually([&] { return grants > 100; }));
  EXPECT_TRUE(IsOk(Mutex(bystander_, kPath).Acquire(absl::Seconds(10))));
  stop.request_stop();
  ASSERT_TRUE(Eventually([&] { return stopped.load(); }));
}

TEST_F(MutexTest, WithoutHandOverEveryGrantHasItsOwnNode) {
  Log<Result> results;
  Mutex mutex(bystander_, kPath, {.hand_over = false});
  Lease lease = Must(mutex.Acquire());
  mutex.AcquireAsync(kPatience, results.Sink());
  lease.Release();
  EXPECT_GT(Must(results.Take()).token().czxid, lease.token().czxid);
}

TEST_F(MutexTest, RetainedNodeCostsNoWriteAndGoesWhenAnotherAsks) {
  const zk::Client client = Connect(Proxied());
  Mutex mutex(client, kPath, {.retain = true});
  const FencingToken first = Must(mutex.Acquire()).token();
  const int creates = proxy_.requests(Opcode::kCreate);
  for (int i = 1; i <= 100; ++i)
    ASSERT_EQ(Must(mutex.TryAcquire()).token(), (FencingToken{first.czxid, i}));
  EXPECT_EQ(proxy_.requests(Opcode::kCreate), creates);

  const Lease other = Must(Mutex(bystander_, kPath).Acquire(kPatience));
  EXPECT_TRUE(Fails(mutex.TryAcquire(), Code::kAborted));
}

TEST_F(MutexTest, HolderLearnsThatTheLockIsWanted) {
  Log<bool> asked;
  Mutex mutex(bystander_, kPath);
  Lease lease = Must(mutex.Acquire());
  lease.OnWanted([&] { asked.Add(true); });
  Must(bystander_.Get("/"));
  EXPECT_FALSE(lease.wanted());
  Contender other(Connect());
  other.Queue();
  EXPECT_TRUE(asked.Take());
  EXPECT_TRUE(lease.wanted());
  EXPECT_TRUE(lease.held());
}

TEST_F(MutexTest, CallbackMayBlockUnlessItWouldWaitForItsOwnThread) {
  Log<absl::Status> blocking;
  Log<Result> later;
  Mutex mutex(bystander_, kPath);
  mutex.AcquireAsync(kPatience, [&](Result lease) {
    lease->Release();
    blocking.Add(mutex.Acquire().status());
    mutex.AcquireAsync(kPatience, later.Sink());
    blocking.Add(mutex.Acquire().status());
  });
  EXPECT_TRUE(IsOk(blocking.Take()));
  EXPECT_TRUE(
      Fails(blocking.Take(), Code::kFailedPrecondition, "AcquireAsync"));
  EXPECT_TRUE(IsOk(later.Take()));
}

}  // namespace
}  // namespace paddock::lock
