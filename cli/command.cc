#include "cli/command.h"

#include <unistd.h>

#include <array>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace paddock::cli {

void Commands::OnRun(CLI::App* command,
                     std::function<absl::Status(const Common&)> action) {
  command->callback([this, action = std::move(action)] { chosen_ = action; });
}

void Commands::OnConnected(
    CLI::App* command,
    std::function<absl::Status(zk::Client&, const Common&)> action) {
  OnRun(command, [action = std::move(action)](const Common& common) {
    absl::StatusOr<zk::Client> zk = Connect(common);
    return zk.ok() ? action(*zk, common) : zk.status();
  });
}

std::string ProcessName() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return absl::StrCat(host.data(), ":", getpid());
}

CLI::Option* AddDuration(CLI::App* app, const std::string& name,
                         absl::Duration& value, const std::string& help,
                         bool may_be_zero) {
  const auto read = [name, &value, may_be_zero](const std::string& text) {
    if (!absl::ParseDuration(text, &value) || value < absl::ZeroDuration() ||
        (value == absl::ZeroDuration() && !may_be_zero)) {
      throw CLI::ValidationError(
          name, absl::StrCat("expected a time such as 4s or 500ms, not \"",
                             text, "\""));
    }
  };
  return app->add_option_function<std::string>(name, read, help)
      ->type_name("TIME")
      ->default_str(absl::FormatDuration(value));
}

CLI::Option* AddInteger(CLI::App* app, const std::string& name, int64_t& value,
                        const std::string& help) {
  const auto read = [name, &value](const std::string& text) {
    if (!absl::SimpleAtoi(text, &value)) {
      throw CLI::ValidationError(
          name,
          absl::StrCat("expected a whole number that fits in 64 bits, not \"",
                       text, "\""));
    }
  };
  return app->add_option_function<std::string>(name, read, help)
      ->type_name("N")
      ->default_str(absl::StrCat(value));
}

absl::StatusOr<zk::Client> Connect(const Common& common) {
  absl::StatusOr<zk::Client> client = zk::Client::Connect(common.zk);
  if (!absl::IsUnavailable(client.status())) return client;
  return absl::UnavailableError(
      absl::StrCat(client.status().message(), "; start it, or set --zk"));
}

}  // namespace paddock::cli
