#include "paddock/lock/counter.h"

#include <endian.h>

#include <cstring>
#include <utility>

#include "paddock/zk/errand.h"
#include "paddock/zk/steps.h"

namespace paddock::lock {
namespace {

using Result = absl::StatusOr<int64_t>;
using Change = std::function<Result(int64_t)>;

std::string Encode(int64_t value) {
  const uint64_t word = htobe64(value);
  return {reinterpret_cast<const char*>(&word), sizeof word};
}

Result Decode(const std::string& path, const std::string& data) {
  uint64_t word = 0;
  if (!data.empty() && data.size() != sizeof word)
    return absl::FailedPreconditionError(
        path + " holds something other than a counter");
  std::memcpy(&word, data.data(), data.size());
  return static_cast<int64_t>(be64toh(word));
}

zk::Flow<Result> Apply(zk::Steps steps, std::string path, Change change) {
  for (int conflicts = 0;; ++conflicts) {
    const absl::StatusOr<zk::Node> node = co_await steps.GetLatest(path);
    if (!node.ok() && !absl::IsNotFound(node.status())) co_return node.status();
    const Result before = node.ok() ? Decode(path, node->data) : 0;
    const Result after = before.ok() ? change(*before) : before;
    if (!after.ok() || *after == *before) co_return after;
    if (!node.ok()) {
      const absl::Status made = co_await steps.EnsureExists(path, Encode(0));
      if (!made.ok()) co_return made;
      continue;
    }
    const absl::StatusOr<zk::Stat> set =
        co_await steps.Set(path, Encode(*after), node->stat.version);
    if (set.ok()) co_return after;
    if (!absl::IsAborted(set.status())) co_return set.status();
    if (conflicts > 1) co_await steps.BackOff(1 + (conflicts / 4));
  }
}

zk::Errand<Result> PlanAdd(const std::shared_ptr<zk::Session>& session,
                           const std::string& path, int64_t delta,
                           absl::Duration timeout, std::stop_token stop) {
  const Change add = [path, delta](int64_t value) -> Result {
    if (__builtin_add_overflow(value, delta, &value))
      return absl::OutOfRangeError("the counter " + path + " would overflow");
    return value;
  };
  return {session, "reach the counter " + path,
          Apply(zk::Steps(session), path, add), timeout, std::move(stop)};
}

}  // namespace

Result Counter::Add(int64_t delta, absl::Duration timeout,
                    std::stop_token stop) const {
  return PlanAdd(session_, path_, delta, timeout, std::move(stop)).Await();
}

void Counter::AddAsync(int64_t delta, absl::Duration timeout,
                       zk::Done<Result> done, std::stop_token stop) const {
  PlanAdd(session_, path_, delta, timeout, std::move(stop))
      .Then(std::move(done));
}

absl::Status Counter::CompareAndSet(int64_t expected, int64_t value,
                                    absl::Duration timeout) const {
  const Change swap = [path = path_, expected, value](int64_t found) -> Result {
    if (found == expected) return value;
    return absl::AbortedError(
        absl::StrCat("the counter ", path, " is ", found, ", not ", expected));
  };
  return zk::Errand<Result>{session_, "reach the counter " + path_,
                            Apply(zk::Steps(session_), path_, swap), timeout}
      .Await()
      .status();
}

}  // namespace paddock::lock
