#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace paddock::discovery {

// Escapes all but letters, digits, "-._~" and `also_plain`.
std::string PercentEncode(absl::string_view text,
                          absl::string_view also_plain = "");

// A "%" that starts no escape stands for itself.
std::string PercentDecode(absl::string_view text);

}  // namespace paddock::discovery
