#include "paddock/zk/ensemble.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "paddock/zk/path.h"

namespace paddock::zk {

absl::StatusOr<Ensemble> ParseEnsemble(absl::string_view text) {
  const auto invalid = [](const absl::Status& cause) {
    return absl::InvalidArgumentError(absl::StrCat(
        "ZooKeeper is given as HOST:PORT[,...][/chroot]; ", cause.message()));
  };
  const absl::string_view hosts = text.substr(0, text.find('/'));
  Ensemble ensemble;
  for (const absl::string_view host : absl::StrSplit(hosts, ',')) {
    const absl::StatusOr<Endpoint> server =
        ParseEndpoint(absl::StripAsciiWhitespace(host), 2181);
    if (!server.ok()) return invalid(server.status());
    ensemble.servers.push_back(*server);
  }
  const absl::string_view chroot = text.substr(hosts.size());
  if (chroot.size() > 1) {
    if (const absl::Status valid = ValidatePath(chroot); !valid.ok())
      return invalid(valid);
    ensemble.chroot = std::string(chroot);
  }
  return ensemble;
}

std::vector<Endpoint> ResolveServers(const Ensemble& ensemble) {
  std::vector<Endpoint> addresses;
  for (const Endpoint& server : ensemble.servers) {
    if (const auto resolved = Resolve(server); resolved.ok()) {
      addresses.insert(addresses.end(), resolved->begin(), resolved->end());
    }
  }
  std::ranges::sort(addresses);
  return addresses;
}

absl::Status ExplainUnreachable(const Ensemble& ensemble) {
  std::vector<std::string> causes;
  for (const Endpoint& server : ensemble.servers) {
    const absl::Status probe = ProbeConnect(server);
    causes.push_back(absl::StrCat(
        server.ToString(), " (",
        probe.ok() ? "the port is open but grants no session" : probe.message(),
        ")"));
  }
  return absl::UnavailableError(
      absl::StrCat("cannot reach ZooKeeper at ", absl::StrJoin(causes, ", ")));
}

}  // namespace paddock::zk
