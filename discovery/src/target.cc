#include "paddock/discovery/target.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "paddock/discovery/instance.h"
#include "paddock/discovery/percent.h"
#include "paddock/zk/ensemble.h"

namespace paddock::discovery {
namespace {

using Parts = std::pair<absl::string_view, absl::string_view>;

absl::Status ReadTimeout(absl::string_view name, absl::string_view text,
                         absl::Duration& timeout) {
  if (absl::ParseDuration(text, &timeout) && timeout > absl::ZeroDuration())
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      name, " must be a time such as 4s or 500ms, not \"", text, "\""));
}

absl::Status ReadParameter(absl::string_view name, const std::string& value,
                           Target& target) {
  if (name == "session_timeout")
    return ReadTimeout(name, value, target.zk.session_timeout);
  if (name == "connect_timeout")
    return ReadTimeout(name, value, target.zk.connect_timeout);
  if (name == "version") {
    target.version = value;
  } else if (name == "hash_key") {
    target.hash_key = absl::AsciiStrToLower(value);  // As gRPC sends keys.
  } else if (name != "lb") {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown parameter \"", name,
                     "\"; there are version, lb, hash_key, session_timeout and "
                     "connect_timeout"));
  } else if (value == "round_robin" || value == "hash") {
    target.balancing =
        value == "hash" ? Balancing::kHash : Balancing::kRoundRobin;
  } else {
    return absl::InvalidArgumentError(absl::StrCat(
        "unknown policy lb=", value, "; there are round_robin and hash"));
  }
  return absl::OkStatus();
}

absl::Status ReadTarget(absl::string_view text, Target& target) {
  const Parts parts = absl::StrSplit(text, absl::MaxSplits('?', 1));
  absl::string_view location = parts.first;
  if (!absl::ConsumePrefix(&location, "zk://") ||
      !absl::StrContains(location, '/') || absl::EndsWith(location, "/")) {
    return absl::InvalidArgumentError(
        "expected zk://HOST:PORT/SERVICE or zk:///SERVICE");
  }
  const size_t last_slash = location.rfind('/');
  target.service = PercentDecode(location.substr(last_slash + 1));
  const std::string ensemble = PercentDecode(location.substr(0, last_slash));
  if (ensemble.empty() || ensemble.front() == '/') {
    target.zk.ensemble =
        absl::StrCat(absl::StripSuffix(target.zk.ensemble, "/"), ensemble);
  } else {
    target.zk.ensemble = ensemble;
  }
  absl::Status status = zk::ParseEnsemble(target.zk.ensemble).status();
  status.Update(ServicePath(target.service).status());
  for (const absl::string_view parameter :
       absl::StrSplit(parts.second, '&', absl::SkipEmpty())) {
    const Parts pair = absl::StrSplit(parameter, absl::MaxSplits('=', 1));
    status.Update(
        ReadParameter(pair.first, PercentDecode(pair.second), target));
  }
  if ((target.balancing == Balancing::kHash) == target.hash_key.empty()) {
    status.Update(
        absl::InvalidArgumentError("lb=hash and hash_key=KEY go together"));
  }
  return status;
}

}  // namespace

std::string Target::ToString() const {
  std::string text = absl::StrCat(
      "zk://", PercentEncode(absl::StripSuffix(zk.ensemble, "/"), ":,/"), "/",
      PercentEncode(service),
      "?session_timeout=", absl::FormatDuration(zk.session_timeout),
      "&connect_timeout=", absl::FormatDuration(zk.connect_timeout));
  if (!version.empty())
    absl::StrAppend(&text, "&version=", PercentEncode(version));
  if (balancing == Balancing::kHash)
    absl::StrAppend(&text, "&lb=hash&hash_key=", PercentEncode(hash_key));
  return text;
}

absl::StatusOr<Target> ParseTarget(absl::string_view text,
                                   const zk::ClientOptions& defaults) {
  Target target{.zk = defaults};
  if (const absl::Status status = ReadTarget(text, target); !status.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("bad target \"", absl::Utf8SafeCHexEscape(text),
                     "\": ", status.message()));
  }
  return target;
}

absl::StatusOr<zk::ClientOptions> OptionsFromEnvironment() {
  const auto variable = [](const char* name) {
    return absl::NullSafeStringView(std::getenv(name));
  };
  zk::ClientOptions options;
  if (!variable("PADDOCK_ZK").empty())
    options.ensemble = std::string(variable("PADDOCK_ZK"));
  for (const auto& [name, timeout] :
       {std::pair("PADDOCK_SESSION_TIMEOUT", &options.session_timeout),
        std::pair("PADDOCK_CONNECT_TIMEOUT", &options.connect_timeout)}) {
    if (variable(name).empty()) continue;
    if (absl::Status read = ReadTimeout(name, variable(name), *timeout);
        !read.ok())
      return read;
  }
  return options;
}

}  // namespace paddock::discovery
