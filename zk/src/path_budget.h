#pragma once

#include <cstddef>
#include <string>
#include <unordered_set>

namespace paddock::zk {

// Paths that will one day travel in one packet, and their size in it. A path
// may be counted more than once. Not thread-safe.
class PathBudget {
 public:
  explicit PathBudget(size_t limit) : limit_(limit) {}

  bool HasRoomFor(const std::string& path) const {
    return used_ + SizeOf(path) <= limit_;
  }

  void Add(const std::string& path) {
    paths_.insert(path);
    used_ += SizeOf(path);
  }

  void RemoveOne(const std::string& path) {
    if (paths_.extract(path)) used_ -= SizeOf(path);
  }

  void RemoveAll(const std::string& path) {
    used_ -= paths_.erase(path) * SizeOf(path);
  }

  void Clear() {
    paths_.clear();
    used_ = 0;
  }

 private:
  // A length prefix, and room for a sequence number.
  static size_t SizeOf(const std::string& path) { return path.size() + 4 + 10; }

  const size_t limit_;
  size_t used_ = 0;
  std::unordered_multiset<std::string> paths_;
};

}  // namespace paddock::zk
