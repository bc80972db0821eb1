#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "cli/command.h"
#include "cli/output.h"
#include "paddock/discovery/registry_watcher.h"
#include "paddock/runtime/stop_signal.h"

namespace paddock::cli {
namespace {

Json ToJson(const discovery::Instance& instance) {
  return {{"service", instance.service},
          {"id", instance.id},
          {"address", instance.endpoint.ToString()},
          {"version", instance.version},
          {"enabled", instance.enabled},
          {"metadata", instance.metadata},
          {"registered_at", TimeText(instance.registered_at)}};
}

void WarnOfSkipped(const std::string& service,
                   const discovery::Membership& membership) {
  for (const auto& [id, why] : membership.skipped) {
    std::cerr << "paddock: skipped " << Printable(service) << '/'
              << Printable(id) << ": " << Printable(why.message()) << '\n';
  }
}

absl::Status List(zk::Client& zk, const Common& common) {
  const auto registry = discovery::ReadRegistry(zk);
  if (!registry.ok()) return registry.status();
  Json list = Json::array();
  std::vector<std::vector<std::string>> rows = {
      {"SERVICE", "ADDRESS", "VERSION", "ID"}};
  for (const auto& [service, membership] : *registry) {
    WarnOfSkipped(service, membership);
    for (const auto& instance : membership.instances) {
      list.push_back(ToJson(*instance));
      rows.push_back({service, instance->endpoint.ToString(),
                      instance->version.empty() ? "-" : instance->version,
                      instance->id});
    }
  }
  common.json ? PrintJson(list) : PrintTable(rows);
  return absl::OkStatus();
}

void PrintEvents(const char* event, const discovery::InstanceList& instances,
                 const Common& common) {
  for (const auto& instance : instances) {
    if (common.json) {
      PrintJson({{"event", event}, {"instance", ToJson(*instance)}});
    } else {
      PrintTable(
          {{absl::FormatTime("%H:%M:%E3S", absl::Now(), absl::LocalTimeZone()),
            absl::StrFormat("%-6s", event), instance->service,
            instance->endpoint.ToString(), instance->version}});
    }
  }
}

absl::Status Watch(const zk::Client& zk, const Common& common,
                   const std::stop_token& stop) {
  const discovery::RegistryWatcher watcher(
      zk, [&common](const discovery::RegistryChange& change) {
        WarnOfSkipped(change.service, change.now);
        PrintEvents("left", change.left, common);
        PrintEvents("joined", change.joined, common);
      });
  zk::AwaitStop(stop);
  return absl::OkStatus();
}

}  // namespace

void AddServices(Commands& commands) {
  const auto watch = std::make_shared<bool>();
  CLI::App* services = commands.root().add_subcommand(
      "services", "List the registered instances");
  services->add_flag("--watch", *watch,
                     "Print each join and departure, until Ctrl-C");
  commands.OnRun(services, [watch](const Common& common) {
    const std::stop_token stop =
        *watch ? runtime::StopOnSignal().get_token() : std::stop_token();
    absl::StatusOr<zk::Client> zk = Connect(common);
    if (!zk.ok()) return zk.status();
    return *watch ? Watch(*zk, common, stop) : List(*zk, common);
  });
}

}  // namespace paddock::cli
