#include "absl/strings/str_cat.h"
#include "cli/command.h"
#include "cli/output.h"
#include "paddock/lock/election.h"
#include "paddock/runtime/stop_signal.h"

namespace paddock::cli {
namespace {

struct Flags {
  std::string path;
  std::string data = ProcessName();
  bool observe = false;
};

absl::Status Observe(const zk::Client& zk, const Flags& flags, bool json,
                     const std::stop_token& stop) {
  const lock::LeaderObserver observer(
      zk, flags.path, [json](const lock::LeaderObserver::Value& leader) {
        if (!leader)
          return Print(json, {{"event", "no_leader"}}, "there is no leader");
        Print(
            json,
            {{"event", "leader"},
             {"data", leader->data},
             {"term", leader->term.czxid}},
            absl::StrCat(leader->data, " leads, in term ", leader->term.czxid));
      });
  if (absl::Status read = observer.Get().status(); !read.ok()) return read;
  zk::AwaitStop(stop);
  return absl::OkStatus();
}

absl::Status Stand(const zk::Client& zk, const Flags& flags, bool json,
                   const std::stop_token& stop) {
  const lock::Candidate candidate(
      zk, flags.path,
      {.data = flags.data,
       .on_active =
           [json](const lock::Term& term) {
             Print(json, {{"event", "elected"}, {"term", term.token.czxid}},
                   absl::StrCat("elected, in term ", term.token.czxid));
           },
       .on_standby =
           [json](const absl::Status& why) {
             Print(json,
                   {{"event", "standby"}, {"why", std::string(why.message())}},
                   absl::StrCat("standing by: ", why.message()));
           }});
  const absl::Status stood =
      candidate.AwaitLeadership(absl::InfiniteDuration(), stop).status();
  if (stood.ok()) zk::AwaitStop(stop);
  return stop.stop_requested() ? absl::OkStatus() : stood;
}

}  // namespace

void AddElect(Commands& commands) {
  const auto flags = std::make_shared<Flags>();
  CLI::App* elect = commands.root().add_subcommand(
      "elect", "Stand in an election, or watch one, until Ctrl-C");
  elect->add_option("path", flags->path, "The election's znode")->required();
  elect->add_option("--data", flags->data,
                    "What observers see; by default the host and process");
  elect->add_flag("--observe", flags->observe,
                  "Print each leader, without standing");
  commands.OnRun(elect, [flags](const Common& common) {
    const std::stop_token stop = runtime::StopOnSignal().get_token();
    const absl::StatusOr<zk::Client> zk = Connect(common);
    if (!zk.ok()) return zk.status();
    return (flags->observe ? Observe : Stand)(*zk, *flags, common.json, stop);
  });
}

}  // namespace paddock::cli
