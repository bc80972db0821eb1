#include <filesystem>
#include <fstream>
#include <iterator>

#include "absl/strings/str_cat.h"
#include "paddock/config/config.h"

namespace paddock::config {

absl::StatusOr<std::map<std::string, std::string>> ReadFiles(
    const std::string& path) {
  namespace fs = std::filesystem;
  const auto refuse = [](const fs::path& file, const auto&... why) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot publish ", file.string(), ": ", why...));
  };
  try {
    std::vector<fs::path> files = {path};
    if (fs::is_directory(path)) {
      files.assign(fs::directory_iterator(path), {});
      std::erase_if(files, [](const fs::path& file) {
        return file.filename().string().starts_with('.');
      });
    }
    std::map<std::string, std::string> values;
    for (const fs::path& file : files) {
      if (fs::is_directory(file))
        return refuse(file, "it is a folder within the folder");
      if (fs::file_size(file) > kMaxValueBytes)
        return refuse(file, "it has more than ", kMaxValueBytes, " bytes");
      std::ifstream in(file, std::ios::binary);
      if (!in) return refuse(file, "it cannot be read");
      values[file.filename()].assign(std::istreambuf_iterator<char>(in), {});
    }
    return values;
  } catch (const fs::filesystem_error& error) {
    return refuse(error.path1(), error.code().message());
  }
}

}  // namespace paddock::config
