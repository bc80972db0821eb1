#include "paddock/inventory/race.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <stop_token>
#include <utility>

#include "paddock/inventory/practice_counter.h"
#include "paddock/inventory/v1/race.grpc.pb.h"
#include "paddock/lock/mutex.h"
#include "paddock/runtime/call.h"

namespace paddock::inventory {
namespace {

constexpr char kLockPath[] = "/paddock/inventory/race";
// Long enough for a replica to serve all that queued while it waited.
constexpr absl::Duration kTurn = absl::Milliseconds(50);
constexpr int kMaxWaiting = 2048;
constexpr absl::Duration kMaxLockWait = absl::Seconds(30);

// Each returns the units that it leaves.
using Step = absl::StatusOr<int64_t> (*)(PracticeCounter&);

// The naive purchase. Two that overlap read the same number, and one is lost.
absl::StatusOr<int64_t> BuyOne(PracticeCounter& counter) {
  absl::StatusOr<int64_t> units = counter.Read();
  if (!units.ok()) return units;
  if (*units <= 0)
    return absl::FailedPreconditionError(
        "the practice counter is sold out; reset it");
  if (absl::Status written = counter.Write(*units - 1); !written.ok())
    return written;
  return *units - 1;
}

absl::StatusOr<int64_t> Look(PracticeCounter& counter) {
  return counter.Read();
}

absl::StatusOr<int64_t> Refill(PracticeCounter& counter) {
  if (absl::Status written = counter.Write(kPracticeUnits); !written.ok())
    return written;
  return kPracticeUnits;
}

class RaceService final : public runtime::Service {
 public:
  absl::Status Open(const std::string& url) {
    for (Worker& worker : workers_) {
      auto counter = OpenPracticeCounter(url);
      if (!counter.ok()) return counter.status();
      worker.counter = *std::move(counter);
    }
    return absl::OkStatus();
  }

  void AddTo(grpc::ServerBuilder& builder) override {
    builder.RegisterService(&rpc_);
  }
  std::string grpc_name() const override {
    return v1::RaceService::service_full_name();
  }

  absl::Status Start(const runtime::Host& host) override {
    address_ = host.address;
    mutex_.emplace(host.zk, kLockPath, lock::MutexOptions{.turn = kTurn});
    runtime::Handle(host, rpc_, &Rpc::RequestBuy, [this](auto& call) {
      Admit(call, BuyOne, call.request().with_lock());
    });
    runtime::Handle(host, rpc_, &Rpc::RequestGetRace,
                    [this](auto& call) { Admit(call, Look, false); });
    runtime::Handle(host, rpc_, &Rpc::RequestResetRace,
                    [this](auto& call) { Admit(call, Refill, true); });
    return absl::OkStatus();
  }

  void Stop() override { stop_.request_stop(); }

 private:
  using Rpc = v1::RaceService::AsyncService;

  struct Worker {
    std::unique_ptr<PracticeCounter> counter;
    std::atomic<int> jobs = 0;
    zk::EventLoop thread;
  };

  template <typename Call>
  void Admit(Call& call, Step step, bool with_lock) {
    if (++waiting_ > kMaxWaiting)
      return Finish(call,
                    absl::ResourceExhaustedError(
                        "this replica has too many practice purchases queued"));
    if (!with_lock) return Work(call, step, std::nullopt);
    mutex_->AcquireAsync(
        std::min(kMaxLockWait, -zk::Since(call.deadline())),
        [this, &call, step](absl::StatusOr<lock::Lease> lease) {
          if (!lease.ok())
            return Finish(call,
                          absl::UnavailableError(lease.status().message()));
          Work(call, step, *std::move(lease));
        },
        stop_.get_token());
  }

  template <typename Call>
  void Work(Call& call, Step step, std::optional<lock::Lease> lease) {
    // The first of the least busy, so that work done in turn stays on one
    // connection.
    Worker& worker = *std::ranges::min_element(
        workers_, {}, [](const Worker& each) { return each.jobs.load(); });
    ++worker.jobs;
    worker.thread.Post(
        [this, &call, step, &worker, lease = std::move(lease)]() mutable {
          absl::StatusOr<int64_t> units = absl::UnavailableError(
              "the call was given up, or lost its lock, in the queue");
          if (!stop_.stop_requested() && zk::Now() < call.deadline() &&
              (!lease || lease->held()))
            units = step(*worker.counter);
          --worker.jobs;
          lease.reset();
          Finish(call, units);
        });
  }

  template <typename Call>
  void Finish(Call& call, const absl::StatusOr<int64_t>& units) {
    --waiting_;
    if (units.ok()) {
      call.response().set_available(*units);
      call.response().set_sold(kPracticeUnits - *units);
      call.response().set_instance(address_);
    }
    call.Finish(units.status());
  }

  Rpc rpc_;
  std::string address_;
  std::stop_source stop_;
  std::optional<lock::Mutex> mutex_;
  std::atomic<int> waiting_ = 0;
  // Several, so that even one replica races with itself.
  std::array<Worker, 4> workers_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<runtime::Service>> MakeRaceService(
    const std::string& store_url) {
  auto service = std::make_shared<RaceService>();
  if (absl::Status opened = service->Open(store_url); !opened.ok())
    return opened;
  return service;
}

}  // namespace paddock::inventory
