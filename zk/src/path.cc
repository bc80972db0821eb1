#include "paddock/zk/path.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace paddock::zk {
namespace {

// The server reads bad UTF-8 as U+FFFD and four-byte characters as surrogates,
// and refuses both.
bool HasOnlyAllowedCharacters(absl::string_view name) {
  for (size_t at = 0; at < name.size();) {
    const auto lead = static_cast<uint8_t>(name[at++]);
    const int length = std::countl_one(lead);
    if (length == 1 || length > 3) return false;
    uint32_t code = lead & (0x7fU >> length);
    for (int i = 1; i < length; ++i) {
      if (at == name.size() || (name[at] & 0xc0) != 0x80) return false;
      code = (code << 6) | (static_cast<uint8_t>(name[at++]) & 0x3fU);
    }
    const bool overlong =
        (length == 2 && code < 0x80) || (length == 3 && code < 0x800);
    if (overlong || code < 0x20 || (code >= 0x7f && code <= 0x9f) ||
        (code >= 0xd800 && code <= 0xf8ff) || code >= 0xfff0) {
      return false;
    }
  }
  return true;
}

const char* FaultIn(absl::string_view name) {
  if (name.empty()) return "a name is empty";
  if (name == "." || name == "..") return "a name is a dot or two";
  if (absl::StrContains(name, '/')) return "a name cannot hold a slash";
  if (!HasOnlyAllowedCharacters(name))
    return "it holds a character that ZooKeeper forbids";
  return nullptr;
}

absl::Status Invalid(absl::string_view kind, absl::string_view text,
                     absl::string_view fault) {
  return absl::InvalidArgumentError(
      absl::StrCat("bad znode ", kind, " \"",
                   absl::CHexEscape(text.substr(0, 200)), "\": ", fault));
}

}  // namespace

absl::Status ValidatePath(absl::string_view path) {
  if (!absl::StartsWith(path, "/"))
    return Invalid("path", path, "it must start with a slash");
  if (path == "/") return absl::OkStatus();
  for (const absl::string_view name : absl::StrSplit(path.substr(1), '/')) {
    if (const char* fault = FaultIn(name)) return Invalid("path", path, fault);
  }
  return absl::OkStatus();
}

absl::Status ValidateName(absl::string_view name) {
  const char* fault = FaultIn(name);
  return fault == nullptr ? absl::OkStatus() : Invalid("name", name, fault);
}

std::string JoinPath(absl::string_view directory, absl::string_view name) {
  return absl::StrCat(directory, directory == "/" ? "" : "/", name);
}

std::string ParentOf(absl::string_view path) {
  return std::string(path.substr(0, std::max<size_t>(path.rfind('/'), 1)));
}

std::string NameOf(absl::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

}  // namespace paddock::zk
