#pragma once

#include <string>
#include <vector>

#include "paddock/lock/lock.h"

namespace paddock::lock {

// All of several locks, or none, under one deadline. They are taken in order of
// path, so multi-locks cannot deadlock each other. The lease is lost when any
// part is, and Lease::token(path) gives each part's token.
class MultiLock : public Lock {
 public:
  // The mutexes at `paths`.
  MultiLock(const zk::Client& client, const std::vector<std::string>& paths);
  MultiLock(const zk::Client& client, std::initializer_list<std::string> paths)
      : MultiLock(client, std::vector(paths)) {}
  // Read locks, write locks and semaphores of `client`, each on its own path.
  MultiLock(const zk::Client& client, std::vector<Lock> parts);

 private:
  static Lock Join(const std::shared_ptr<zk::Session>& session,
                   std::vector<Lock> parts);
  static Attempt TakeAll(std::shared_ptr<zk::Session> session,
                         std::vector<Lock> parts, bool only_try);
};

}  // namespace paddock::lock
