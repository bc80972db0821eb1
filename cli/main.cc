#include <algorithm>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "cli/command.h"
#include "cli/output.h"
#include "paddock/runtime/logging.h"

namespace paddock::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

// Lets each --some-flag read PADDOCK_SOME_FLAG, once its command is chosen:
// CLI11 would read the variables of every command.
void ReadEnvironment(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    if (option->get_lnames().empty() || option == app.get_help_ptr() ||
        option == app.get_version_ptr())
      continue;
    option->envname("PADDOCK_" +
                    absl::AsciiStrToUpper(absl::StrReplaceAll(
                        option->get_lnames().front(), {{"-", "_"}})));
  }
  for (CLI::App* command :
       app.get_subcommands([](const CLI::App* /*any*/) { return true; }))
    command->preparse_callback(
        [command](size_t /*arguments*/) { ReadEnvironment(*command); });
}

int Main(int argc, char** argv) {
  CLI::App app(
      "Services that find each other through ZooKeeper, and stock that is "
      "never oversold.",
      "paddock");
  app.require_subcommand(1)->fallthrough();
  app.footer(
      "Every command takes --zk, --session-timeout, --connect-timeout, --json "
      "and --log-level.");
  app.set_version_flag("--version", PADDOCK_VERSION);

  Commands commands(app);
  Common& common = commands.common();
  std::string log_level = "info";
  app.add_option("--zk", common.zk.ensemble,
                 "ZooKeeper, as HOST:PORT[,...][/chroot]")
      ->capture_default_str();
  AddDuration(&app, "--session-timeout", common.zk.session_timeout,
              "How long ZooKeeper waits for a silent process");
  AddDuration(&app, "--connect-timeout", common.zk.connect_timeout,
              "How long to wait for ZooKeeper at the start");
  app.add_flag("--json", common.json, "Print JSON");
  app.add_option("--log-level", log_level, "debug, info, warning, error or off")
      ->capture_default_str();
  for (const auto add :
       {AddDemo, AddServe, AddServices, AddCall, AddStock, AddBuy, AddLoad,
        AddAudit, AddLock, AddLocks, AddElect, AddConfig, AddQueue})
    add(commands);
  ReadEnvironment(app);

  if (argc == 1) {
    std::cerr << app.help();
    return kBadUsage;
  }
  // CLI11 would split an argument such as "[a,b]", so it never sees a command.
  char** const end = argv + argc;
  char** const dashes = std::find(std::find(argv, end, std::string("lock")),
                                  end, std::string("--"));
  if (dashes != end) common.guarded_command.assign(dashes + 1, end);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
  absl::Status status = runtime::StartLogging(log_level);
  if (status.ok()) status = commands.Run();
  if (status.ok() && !std::cout.flush())
    status = absl::UnavailableError("cannot write to standard output");
  if (status.ok()) return commands.exit_status();
  PrintError(status, common.json);
  return absl::IsInvalidArgument(status) ? kBadUsage : kFailed;
}

}  // namespace
}  // namespace paddock::cli

int main(int argc, char** argv) { return paddock::cli::Main(argc, argv); }
