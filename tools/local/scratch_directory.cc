#include "paddock/tools/scratch_directory.h"

#include <cerrno>
#include <cstdlib>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"

namespace paddock::tools {

absl::StatusOr<std::unique_ptr<ScratchDirectory>> ScratchDirectory::Make(
    const std::string& parent) {
  std::error_code error;
  const std::filesystem::path base =
      parent.empty() ? std::filesystem::temp_directory_path(error)
                     : std::filesystem::absolute(parent, error);
  if (error)
    return absl::ErrnoToStatus(error.value(),
                               "cannot find a directory for temporary files");
  std::string name = base / "paddock-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    return absl::ErrnoToStatus(
        errno, absl::StrCat("cannot make a directory in ", base.string()));
  return absl::WrapUnique(new ScratchDirectory(name));
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace paddock::tools
