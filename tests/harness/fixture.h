#pragma once

#include <memory>
#include <string>
#include <vector>

#include "paddock/tools/local_cluster.h"
#include "paddock/tools/local_postgres.h"
#include "paddock/tools/local_zookeeper.h"
#include "paddock/zk/client.h"
#include "tests/harness/assertions.h"
#include "tests/harness/zookeeper_proxy.h"

namespace paddock::harness {

// Short enough to wait out, and long enough for a busy machine.
inline constexpr absl::Duration kShortSession = absl::Seconds(2);
// For tests in which no session should end by itself.
inline constexpr absl::Duration kLongSession = absl::Seconds(30);

// Started on first use, for the whole program.
tools::LocalPostgres& SharedPostgres();

// Gives each test a chroot of its own on a server that the program shares.
class ZooKeeperTest : public testing::Test {
 protected:
  ZooKeeperTest();

  static tools::LocalZooKeeper& server();

  zk::ClientOptions Direct(absl::Duration session = kLongSession) const;
  zk::ClientOptions Proxied(absl::Duration session = kLongSession) const;
  zk::Client Connect() const { return Connect(Direct()); }
  static zk::Client Connect(zk::ClientOptions options) {
    return Must(zk::Client::Connect(std::move(options)));
  }

  std::unique_ptr<tools::LocalCluster> MakeCluster(
      zk::ClientOptions options) const;

  // As a bystander sees them; none if there is no such directory.
  std::vector<std::string> Children(const std::string& path);
  bool HasChildren(const std::string& path, size_t count) {
    return Eventually([&] { return Children(path).size() == count; });
  }

  const std::string chroot_;
  ZooKeeperProxy proxy_;
  zk::Client bystander_;
};

}  // namespace paddock::harness
