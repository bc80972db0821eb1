#pragma once

#include <memory>
#include <string>
#include <vector>

#include "paddock/tools/process.h"
#include "paddock/tools/scratch_directory.h"
#include "paddock/zk/options.h"

namespace paddock::tools {

struct LocalServer {
  std::string address;  // As advertised.
  std::unique_ptr<Process> process;
};

// Runs `paddock serve` processes on free loopback ports, around one ZooKeeper
// and one store, by default a SQLite file. They end with it.
class LocalCluster {
 public:
  // `program` is the paddock binary. Its files go under `parent_directory`.
  static absl::StatusOr<std::unique_ptr<LocalCluster>> Make(
      std::string program, zk::ClientOptions zk,
      const std::string& parent_directory = "");

  const zk::ClientOptions& zk() const { return zk_; }
  const std::string& store() const { return store_; }
  void set_store(std::string url) { store_ = std::move(url); }

  // `arguments` follow "paddock serve", and win over the cluster's settings.
  // Returns once the server is registered.
  absl::StatusOr<LocalServer*> Serve(const std::vector<std::string>& arguments);
  absl::StatusOr<std::vector<LocalServer*>> Serve(
      int count, const std::vector<std::string>& arguments);

  // Null if no server has that address.
  LocalServer* Find(const std::string& address) const;

 private:
  LocalCluster(std::string program, zk::ClientOptions zk,
               std::unique_ptr<ScratchDirectory> directory);

  const std::string program_;
  const zk::ClientOptions zk_;
  const std::unique_ptr<ScratchDirectory> directory_;
  std::string store_ = "sqlite:" + directory_->Path("inventory.db");
  int started_ = 0;
  std::vector<std::unique_ptr<LocalServer>> servers_;
};

}  // namespace paddock::tools
