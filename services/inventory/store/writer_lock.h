#pragma once

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace paddock::inventory {

// A file lock around every write to a SQLite database. SQLite before 3.51.3 can
// lose commits when one connection checkpoints the WAL while another writes. It
// checkpoints inside a commit, so this lock rules that out. Not thread-safe.
class WriterLock {
 public:
  static absl::StatusOr<std::unique_ptr<WriterLock>> Open(
      const std::string& database);
  WriterLock(std::string database, int fd);
  ~WriterLock();
  WriterLock(const WriterLock&) = delete;
  WriterLock& operator=(const WriterLock&) = delete;

  // UNAVAILABLE if another process keeps the lock for too long.
  absl::Status With(absl::FunctionRef<absl::Status()> write);

 private:
  const std::string database_;
  const int fd_;
};

}  // namespace paddock::inventory
