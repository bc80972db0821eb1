#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace paddock::cli {

using Json = nlohmann::ordered_json;

// One line on standard output.
void PrintJson(const Json& value);

// One line: the JSON, or the text made printable.
void Print(bool json, const Json& value, absl::string_view text);

// A user's bytes: exactly, or on a terminal as printable lines.
void PrintData(absl::string_view data);

std::string TimeText(absl::Time time);

// Escapes control characters, so that a name cannot command the terminal.
std::string Printable(absl::string_view text);

// Aligns the columns. The first row is the heading.
void PrintTable(const std::vector<std::vector<std::string>>& rows);

// On standard error.
void PrintError(const absl::Status& error, bool json);

}  // namespace paddock::cli
