#include "paddock/tools/local_zookeeper.h"

#include <fstream>

#include "absl/memory/memory.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "paddock/zk/clock.h"

namespace paddock::tools {
namespace {

constexpr char kServerJar[] = "/usr/share/java/zookeeper.jar";
constexpr char kSilentLogJar[] = "/usr/share/java/slf4j-nop.jar";

}  // namespace

absl::StatusOr<std::unique_ptr<LocalZooKeeper>> LocalZooKeeper::Start(
    const std::string& parent_directory) {
  if (!std::filesystem::exists(kServerJar)) {
    return absl::NotFoundError(absl::StrCat(
        "there is no ZooKeeper at ", kServerJar,
        "; install Debian's libzookeeper-java and default-jre-headless"));
  }
  auto directory = ScratchDirectory::Make(parent_directory);
  if (!directory.ok()) return directory.status();
  auto zookeeper = absl::WrapUnique(new LocalZooKeeper(*std::move(directory)));
  if (absl::Status started = zookeeper->Restart(); !started.ok())
    return started;
  return zookeeper;
}

std::string LocalZooKeeper::Ask(const std::string& command) const {
  const LoopbackSocket link = LoopbackSocket::Connect(port_);
  link.SetReadTimeout(1000);
  return link.Write(command) ? link.Read(1 << 20) : "";
}

void LocalZooKeeper::WipeData() {
  std::filesystem::remove_all(directory_->Path("data"));
}

absl::Status LocalZooKeeper::Restart() {
  Kill();
  const std::string config = directory_->Path("zoo.cfg");
  std::ofstream(config)
      << "dataDir=" << directory_->Path("data") << "\nclientPort=" << port_
      << "\ntickTime=" << absl::ToInt64Milliseconds(kTick)
      << "\nclientPortAddress=127.0.0.1\nmaxSessionTimeout="
         "60000\nmaxClientCnxns=0"
         "\nadmin.enableServer=false\n4lw.commands.whitelist=srvr,mntr,wchs\n";
  auto server = Process::Start(
      {"java", "-Xmx512m", "-XX:-UsePerfData", "-cp",
       absl::StrCat(kServerJar, ":", kSilentLogJar),
       "org.apache.zookeeper.server.ZooKeeperServerMain", config},
      {.error_file = directory_->Path("errors")});
  if (!server.ok()) return server.status();
  server_ = *std::move(server);
  const zk::Instant deadline = zk::After(absl::Seconds(60));
  while (!absl::StrContains(Ask("srvr"), "Mode: standalone")) {
    if (server_->Wait(absl::Milliseconds(50)) || zk::Now() > deadline) {
      return absl::UnavailableError(absl::StrCat(
          "ZooKeeper did not start on ", address(), ". ", server_->Errors()));
    }
  }
  return absl::OkStatus();
}

}  // namespace paddock::tools
