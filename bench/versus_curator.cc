// Runs Curator's InterProcessMutex beside Paddock, on one ZooKeeper server and
// in interleaved rounds, and prints a Markdown table.

#include <algorithm>
#include <atomic>
#include <functional>
#include <iostream>
#include <thread>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "paddock/inventory/audit.h"
#include "paddock/lock/mutex.h"
#include "paddock/tools/load.h"
#include "paddock/tools/local_cluster.h"
#include "paddock/tools/local_zookeeper.h"

namespace paddock::bench {
namespace {

constexpr int kRounds = 3;
constexpr int kClients = 3;
constexpr int kCallers = 50;
constexpr int kSeconds = 5;
constexpr int kJvmWarmUpSeconds = 15;  // For the JIT, in the server too.
constexpr absl::Duration kWarmUp = absl::Seconds(1);

struct Sample {
  double per_second = 0;
  int64_t peak_bytes = 0;  // Of the largest replica.
};

struct Row {
  std::string work;
  std::function<absl::StatusOr<Sample>(const std::string& zk)> measure;
  std::vector<Sample> samples;
};

absl::StatusOr<Sample> CuratorCycles(const std::string& zk) {
  const auto logs = tools::ScratchDirectory::Make();
  if (!logs.ok()) return logs.status();
  const auto java = tools::Process::Start(
      {"java", "-cp", CURATOR_CLASS_PATH, CURATOR_BENCH_SOURCE, zk,
       absl::StrCat(kClients), absl::StrCat(kCallers),
       absl::StrCat(kJvmWarmUpSeconds), absl::StrCat(kSeconds)},
      {.error_file = (*logs)->Path("errors")});
  if (!java.ok()) return java.status();
  Sample sample;
  if (!absl::SimpleAtod((*java)->ReadLine(absl::Minutes(2)).value_or(""),
                        &sample.per_second)) {
    return absl::InternalError(
        absl::StrCat("the Curator benchmark failed: ", (*java)->Errors()));
  }
  return sample;
}

absl::StatusOr<Sample> MutexCycles(const std::string& zk) {
  std::vector<zk::Client> clients;
  std::vector<std::unique_ptr<lock::Mutex>> mutexes;
  for (int i = 0; i < kClients; ++i) {
    absl::StatusOr<zk::Client> client = zk::Client::Connect({.ensemble = zk});
    if (!client.ok()) return client.status();
    mutexes.push_back(std::make_unique<lock::Mutex>(
        clients.emplace_back(*std::move(client)), "/bench/paddock"));
  }
  std::atomic<int64_t> cycles = 0;
  std::vector<std::jthread> threads;
  threads.reserve(kCallers);
  for (int i = 0; i < kCallers; ++i) {
    threads.emplace_back([&cycles, &mutex = *mutexes[i % kClients]](
                             const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        if (const auto lease = mutex.Acquire(absl::InfiniteDuration(), stop);
            lease.ok())
          ++cycles;
      }
    });
  }
  absl::SleepFor(kWarmUp);
  const int64_t before = cycles;
  const zk::Instant start = zk::Now();
  absl::SleepFor(absl::Seconds(kSeconds));
  return Sample{static_cast<double>(cycles - before) /
                absl::ToDoubleSeconds(zk::Since(start))};
}

absl::Status CheckAudit(const std::string& url) {
  const auto store = inventory::OpenStore(url, inventory::Access::kReadOnly);
  if (!store.ok()) return store.status();
  const auto audit = inventory::Audit(**store);
  if (!audit.ok()) return audit.status();
  return audit->discrepancies.empty() ? absl::OkStatus()
                                      : absl::DataLossError("the audit failed");
}

absl::StatusOr<Sample> Purchases(const std::string& zk,
                                 const std::string& lock_mode, bool routed) {
  static int runs = 0;  // Each has a chroot, as its database is new.
  const auto cluster = tools::LocalCluster::Make(
      PADDOCK_PROGRAM, {.ensemble = absl::StrCat(zk, "/run-", ++runs)},
      DATA_DIRECTORY);
  if (!cluster.ok()) return cluster.status();
  const auto replicas =
      (*cluster)->Serve(kClients, {"inventory", "--lock-mode", lock_mode});
  if (!replicas.ok()) return replicas.status();
  Sample sample;
  for (const absl::Duration duration : {kWarmUp, absl::Seconds(kSeconds)}) {
    const auto report = tools::RunLoad({.zk = (*cluster)->zk(),
                                        .route_by_stripe = routed,
                                        .concurrency = kCallers,
                                        .duration = duration});
    if (!report.ok()) return report.status();
    if (absl::Status verdict = report->Verdict(); !verdict.ok()) return verdict;
    sample.per_second =
        report->PerSecond(report->Count(tools::LoadOutcome::kSold));
  }
  for (const tools::LocalServer* replica : *replicas)
    sample.peak_bytes =
        std::max(sample.peak_bytes, replica->process->PeakResidentBytes());
  if (absl::Status audited = CheckAudit((*cluster)->store()); !audited.ok())
    return audited;
  return sample;
}

void Print(std::vector<Row>& rows) {
  std::cout << "| Work | A second (median) | Range | Times Curator | Largest "
               "replica |\n|---|--:|--:|--:|--:|\n";
  for (Row& row : rows) {
    std::ranges::sort(row.samples, {}, &Sample::per_second);
    const double median = row.samples[kRounds / 2].per_second;
    const int64_t peak =
        std::ranges::max(row.samples, {}, &Sample::peak_bytes).peak_bytes;
    std::cout << absl::StrFormat(
        "| %s | %.0f | %.0f to %.0f | %.1f | %s |\n", row.work, median,
        row.samples.front().per_second, row.samples.back().per_second,
        median / rows.front().samples[kRounds / 2].per_second,
        peak == 0 ? "" : absl::StrCat(peak >> 20, " MiB"));
  }
}

absl::Status Run() {
  // The build directory is on a disk; /tmp may be in memory.
  const auto zookeeper = tools::LocalZooKeeper::Start(DATA_DIRECTORY);
  if (!zookeeper.ok()) return zookeeper.status();
  std::vector<Row> rows = {
      {"Curator `InterProcessMutex`, empty cycles", CuratorCycles},
      {"Paddock `Mutex`, empty cycles", MutexCycles},
      {"Purchases, routed by stripe",
       [](const std::string& zk) { return Purchases(zk, "batched", true); }},
      {"Purchases, spread blindly",
       [](const std::string& zk) { return Purchases(zk, "batched", false); }},
      {"Purchases, `--lock-mode per-purchase`, spread blindly",
       [](const std::string& zk) {
         return Purchases(zk, "per-purchase", false);
       }},
  };
  for (int round = 1; round <= kRounds; ++round) {
    for (Row& row : rows) {
      const absl::StatusOr<Sample> sample =
          row.measure((*zookeeper)->address());
      if (!sample.ok()) return sample.status();
      row.samples.push_back(*sample);
      std::cerr << absl::StrFormat("round %d: %s: %.0f\n", round, row.work,
                                   sample->per_second);
    }
  }
  Print(rows);
  return absl::OkStatus();
}

}  // namespace
}  // namespace paddock::bench

int main() {
  const absl::Status status = paddock::bench::Run();
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
