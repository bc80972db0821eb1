// A limit that changes live, and refuses a bad value.

#include <iostream>

#include "paddock/config/setting.h"

absl::Status Run(const paddock::zk::Client& client) {
  namespace config = paddock::config;
  const config::Config settings(client);
  if (absl::Status set = settings.Set("example.workers", "8").status();
      !set.ok())
    return set;
  const config::Setting<int64_t> workers(
      settings, config::WholeNumber("example.workers", 1, 64), 4);
  if (absl::Status read = workers.Await(); !read.ok()) return read;
  std::cout << workers.Publish("0").status().message() << "; it is "
            << *workers.Get() << '\n';
  return absl::OkStatus();
}
