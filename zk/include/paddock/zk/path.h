#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace paddock::zk {

// Accepts what a ZooKeeper server does: an absolute UTF-8 path with no empty,
// "." or ".." name, no control character, and nothing from U+D800 to U+F8FF or
// above U+FFEF.
absl::Status ValidatePath(absl::string_view path);

// The same for one name, which may hold no slash.
absl::Status ValidateName(absl::string_view name);

std::string JoinPath(absl::string_view directory, absl::string_view name);
std::string ParentOf(absl::string_view path);
std::string NameOf(absl::string_view path);

}  // namespace paddock::zk
