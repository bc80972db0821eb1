#include "paddock/tools/locked_command.h"

#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "absl/strings/str_cat.h"
#include "tools/locked/process_group.h"

namespace paddock::tools {
namespace {

constexpr absl::Duration kCheckInterval = absl::Milliseconds(20);

// Until there is a group to pass signals to, one stops the wait for the lock.
struct SignalRelay {
  std::mutex mutex;  // Guards all below.
  const ProcessGroup* group = nullptr;
  int stopped_by = 0;
  std::stop_source stop;
};

std::shared_ptr<SignalRelay> StartRelay() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN)
      sigaddset(&signals, number);  // Mind nohup.
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  ProcessGroup::BlockItsSignals();
  auto relay = std::make_shared<SignalRelay>();
  std::thread([signals, relay] {
    for (int number = 0; sigwait(&signals, &number) == 0;) {
      const std::lock_guard lock(relay->mutex);
      if (relay->group != nullptr) {
        relay->group->Signal(number);
      } else {
        relay->stopped_by = number;
        relay->stop.request_stop();
      }
    }
  }).detach();
  return relay;
}

absl::StatusOr<int> Supervise(ProcessGroup& group, const lock::Lease& lease,
                              absl::Duration session_timeout) {
  while (lease.held()) {
    group.ShowLife();
    const std::optional<int> status = group.Wait(kCheckInterval);
    if (status && group.cut_short()) break;
    if (status) return *status;
  }
  // Nobody else can have the lock for a third of the timeout yet.
  group.Signal(SIGTERM);
  group.Wait(session_timeout / 6);
  return absl::AbortedError(
      "could not stay sure of the lock, and ended the command");
}

}  // namespace

absl::StatusOr<int> RunLocked(const LockedCommand& job) {
  const std::shared_ptr<SignalRelay> relay = StartRelay();
  const absl::StatusOr<zk::Client> client = job.connect();
  if (!client.ok()) return client.status();
  const absl::StatusOr<lock::Lease> lease =
      job.acquire(*client, relay->stop.get_token());
  const absl::Duration timeout = client->session()->timeout();

  std::unique_lock lock(relay->mutex);
  if (relay->stopped_by != 0) return 128 + relay->stopped_by;
  if (!lease.ok()) return lease.status();
  if (!lease->held())
    return absl::AbortedError("lost the lock before the command could start");
  // It ends before the lease does, even if we freeze just as trust runs out.
  const auto group = ProcessGroup::Start(
      job.command, absl::StrCat("PADDOCK_FENCING_TOKEN=", lease->token().czxid),
      timeout / 4);
  if (!group.ok()) return group.status();
  relay->group = group->get();
  lock.unlock();
  absl::StatusOr<int> status = Supervise(**group, *lease, timeout);
  lock.lock();
  relay->group = nullptr;
  lock.unlock();
  return status;
}

}  // namespace paddock::tools
