#include "cli/command.h"
#include "paddock/lock/mutex.h"
#include "paddock/lock/read_write_lock.h"
#include "paddock/lock/semaphore.h"
#include "paddock/tools/locked_command.h"

namespace paddock::cli {
namespace {

struct Flags {
  std::string path;
  absl::Duration timeout = absl::InfiniteDuration();
  bool read = false;
  bool write = false;
  int permits = 0;
  std::string data = ProcessName();
};

absl::StatusOr<lock::Lease> Acquire(const Flags& flags, const zk::Client& zk,
                                    std::stop_token stop) {
  if (flags.permits > 0)
    return lock::Semaphore(zk, flags.path, flags.permits, flags.data)
        .Acquire(flags.timeout, std::move(stop));
  if (!flags.read && !flags.write)
    return lock::Mutex(zk, flags.path, {.data = flags.data})
        .Acquire(flags.timeout, std::move(stop));
  const lock::ReadWriteLock both(zk, flags.path, flags.data);
  return (flags.read ? both.read() : both.write())
      .Acquire(flags.timeout, std::move(stop));
}

}  // namespace

void AddLock(Commands& commands) {
  const auto flags = std::make_shared<Flags>();
  CLI::App* lock = commands.root().add_subcommand(
      "lock", "Run a command under a lock: lock PATH -- COMMAND...");
  lock->add_option("path", flags->path, "The lock's znode")->required();
  AddDuration(lock, "--timeout", flags->timeout,
              "How long to wait for the lock; 0s only tries", true);
  CLI::Option* read =
      lock->add_flag("--read", flags->read, "Share it with other readers");
  CLI::Option* write =
      lock->add_flag("--write", flags->write, "Exclude readers and writers")
          ->excludes(read);
  lock->add_option("--permits", flags->permits,
                   "Share it with up to this many holders")
      ->check(CLI::Range(1, 10'000))
      ->excludes(read)
      ->excludes(write);
  lock->add_option(
      "--data", flags->data,
      "What `paddock locks` shows; by default the host and process");
  commands.OnRun(lock, [flags, &commands](const Common& common) {
    if (common.guarded_command.empty())
      return absl::InvalidArgumentError(
          "give the command after --, as in: paddock lock /locks/backup -- "
          "./backup");
    const absl::StatusOr<int> status = tools::RunLocked(
        {.command = common.guarded_command,
         .connect = [&common] { return Connect(common); },
         .acquire =
             [&flags](const zk::Client& zk, std::stop_token stop) {
               return Acquire(*flags, zk, std::move(stop));
             }});
    commands.set_exit_status(status.value_or(0));
    return status.status();
  });
}

}  // namespace paddock::cli
