// ROOT/KEY holds the value, and its znode version counts the writes. Before a
// write replaces version N, that is copied to ROOT/KEY/N. So the history has no
// gap wherever a writer dies, and no transaction is needed.

#include "paddock/config/config.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "paddock/zk/errand.h"
#include "paddock/zk/path.h"
#include "paddock/zk/standing_read.h"
#include "paddock/zk/steps.h"

namespace paddock::config {
namespace {

using Result = Config::Result;
using Version = absl::StatusOr<int64_t>;

struct Key {
  Key(const std::shared_ptr<zk::Session>& session, const std::string& root,
      const std::string& key)
      : steps(session),
        name(key),
        path(zk::JoinPath(root, key)),
        valid(zk::ValidateName(key)) {}

  std::string PathOf(int64_t version) const {
    return zk::JoinPath(path, absl::StrCat(version));
  }

  Result ValueIn(const absl::StatusOr<zk::Node>& node) const {
    if (absl::IsNotFound(node.status()))
      return absl::NotFoundError(
          absl::StrCat("the setting ", name, " has no value"));
    if (!node.ok()) return node.status();
    return Value{node->data, node->stat.version + int64_t{1},
                 node->stat.modified};
  }

  template <typename Outcome>
  zk::Errand<Outcome> Plan(zk::Flow<Outcome> flow, absl::Duration timeout,
                           std::stop_token stop = {}) const {
    return {steps.session(), "reach the setting " + name, std::move(flow),
            timeout, std::move(stop)};
  }

  zk::Steps steps;
  std::string name;
  std::string path;
  absl::Status valid;
};

// An old version is the time it was written, a line break, and its data.
std::string Archived(const Value& value) {
  return absl::StrCat(absl::ToUnixMillis(value.written_at), "\n", value.data);
}

zk::Flow<Result> Read(Key key) {
  if (!key.valid.ok()) co_return key.valid;
  const absl::StatusOr<zk::Node> node = co_await key.steps.GetLatest(key.path);
  co_return key.ValueIn(node);
}

zk::Flow<Result> ReadVersion(Key key, Value present, int64_t version) {
  if (version == present.version) co_return present;
  const absl::StatusOr<zk::Node> node =
      co_await key.steps.Get(key.PathOf(version));
  if (absl::IsNotFound(node.status()))
    co_return absl::NotFoundError(
        absl::StrCat("the history of ", key.name, " has no version ", version));
  if (!node.ok()) co_return node.status();
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(node->data, absl::MaxSplits('\n', 1));
  int64_t millis = 0;
  if (!absl::SimpleAtoi(parts.first, &millis))
    co_return absl::DataLossError(key.PathOf(version) + " is garbled");
  const Value value{parts.second, version, absl::FromUnixMillis(millis)};
  co_return value;
}

// Tries to make `data` the version after `present`.
zk::Flow<absl::Status> Replace(Key key, Value present, std::string data) {
  if (present.version == 0) {
    const absl::StatusOr<zk::Created> created =
        co_await key.steps.Create(key.path, data);
    co_return absl::IsAlreadyExists(created.status()) ? absl::AbortedError("")
                                                      : created.status();
  }
  const absl::Status archived = co_await key.steps.EnsureExists(
      key.PathOf(present.version), Archived(present));
  if (!archived.ok()) co_return archived;
  const absl::StatusOr<zk::Stat> set = co_await key.steps.Set(
      key.path, data, static_cast<int32_t>(present.version - 1));
  co_return set.status();
}

zk::Flow<bool> Prune(Key key, int64_t present) {
  const absl::StatusOr<zk::Names> names = co_await key.steps.List(key.path);
  for (const std::string& name : names.value_or(zk::Names())) {
    int64_t version = 0;
    if (absl::SimpleAtoi(name, &version) && version < present - kHistoryLength)
      key.steps.Delete(key.PathOf(version));
  }
  co_return true;
}

zk::Flow<Version> Write(Key key, std::string data,
                        std::optional<int64_t> if_version) {
  if (data.size() > kMaxValueBytes)
    co_return absl::InvalidArgumentError(
        absl::StrCat("the value of ", key.name, " has ", data.size(),
                     " bytes, and the limit is ", kMaxValueBytes));
  // The version that a write whose reply was lost would have made.
  for (int64_t in_doubt = 0;;) {
    Result present = co_await Read(key);
    if (absl::IsNotFound(present.status())) present = Value();
    if (!present.ok()) co_return present.status();
    if (in_doubt != 0 && present->version >= in_doubt) {
      const Result made = co_await ReadVersion(key, *present, in_doubt);
      if (!made.ok())
        co_return absl::DeadlineExceededError(
            absl::StrCat("cannot tell whether ", key.name,
                         " was set: ", made.status().message()));
      if (made->data == data && !if_version) co_return in_doubt;
      // A rival's compare-and-set may have written the same, and only one won.
      if (made->data == data)
        co_return absl::DeadlineExceededError(absl::StrCat(
            "version ", in_doubt, " of ", key.name,
            " has this value, but a lost reply hides who wrote it"));
      in_doubt = 0;
    }
    if (if_version && *if_version != present->version)
      co_return absl::AbortedError(
          absl::StrCat("the setting ", key.name, " has version ",
                       present->version, ", not ", *if_version));
    if (present->version != 0 && present->data == data)
      co_return present->version;
    const int64_t next = present->version + 1;
    const absl::Status replaced = co_await Replace(key, *present, data);
    if (absl::IsUnavailable(replaced)) {
      in_doubt = next;
    } else if (replaced.ok()) {
      if (next > kHistoryLength) co_await Prune(key, next);
      co_return next;
    } else if (!absl::IsAborted(replaced)) {
      co_return replaced;
    }
  }
}

zk::Flow<Version> Restore(Key key, int64_t version) {
  const Result present = co_await Read(key);
  if (!present.ok()) co_return present.status();
  const Result old = co_await ReadVersion(key, *present, version);
  if (!old.ok()) co_return old.status();
  co_return co_await Write(key, old->data, std::nullopt);
}

zk::Flow<absl::StatusOr<std::vector<Value>>> ReadHistory(Key key) {
  const Result present = co_await Read(key);
  if (!present.ok()) co_return present.status();
  std::vector<Value> history;
  for (int64_t version = present->version;
       version >= std::max<int64_t>(1, present->version - kHistoryLength);
       --version) {
    Result value = co_await ReadVersion(key, *present, version);
    // Another program may have written the node, and kept no copy.
    if (absl::IsNotFound(value.status())) continue;
    if (!value.ok()) co_return value.status();
    history.push_back(*std::move(value));
  }
  co_return history;
}

zk::Flow<absl::StatusOr<zk::Names>> ReadKeys(zk::Steps steps,
                                             std::string root) {
  absl::StatusOr<zk::Names> names = co_await steps.List(root);
  if (absl::IsNotFound(names.status())) co_return zk::Names();
  if (names.ok()) std::ranges::sort(*names);
  co_return names;
}

}  // namespace

Result Config::Get(const std::string& key, absl::Duration timeout) const {
  const Key at(session_, root_, key);
  return at.Plan(Read(at), timeout).Await();
}

void Config::GetAsync(const std::string& key, absl::Duration timeout,
                      zk::Done<Result> done, std::stop_token stop) const {
  const Key at(session_, root_, key);
  at.Plan(Read(at), timeout, std::move(stop)).Then(std::move(done));
}

absl::StatusOr<zk::Names> Config::Keys(absl::Duration timeout) const {
  return zk::Errand<absl::StatusOr<zk::Names>>{
      session_, "list the settings", ReadKeys(zk::Steps(session_), root_),
      timeout}
      .Await();
}

absl::StatusOr<std::vector<Value>> Config::History(
    const std::string& key, absl::Duration timeout) const {
  const Key at(session_, root_, key);
  return at.Plan(ReadHistory(at), timeout).Await();
}

Version Config::Set(const std::string& key, std::string data,
                    std::optional<int64_t> if_version,
                    absl::Duration timeout) const {
  const Key at(session_, root_, key);
  return at.Plan(Write(at, std::move(data), if_version), timeout).Await();
}

void Config::SetAsync(const std::string& key, std::string data,
                      std::optional<int64_t> if_version, absl::Duration timeout,
                      zk::Done<Version> done, std::stop_token stop) const {
  const Key at(session_, root_, key);
  at.Plan(Write(at, std::move(data), if_version), timeout, std::move(stop))
      .Then(std::move(done));
}

Version Config::Rollback(const std::string& key, int64_t to_version,
                         absl::Duration timeout) const {
  const Key at(session_, root_, key);
  return at.Plan(Restore(at, to_version), timeout).Await();
}

zk::Subscription Config::Watch(const std::string& key,
                               std::function<void(Result)> on_change) const {
  const zk::CallbackGate gate;
  return {
      session_, gate,
      [at = Key(session_, root_, key),
       notify = zk::ToCallbackThread(
           *session_, gate, std::move(on_change))]() -> std::shared_ptr<void> {
        if (!at.valid.ok()) {
          notify(at.valid);
          return nullptr;
        }
        return zk::StandingRead<zk::Node>::Start(
            at.steps.session(), at.path, zk::IfMissing::kAwaitCreation,
            [at, notify,
             known = Result()](const absl::StatusOr<zk::Node>& node) mutable {
              // A new session reads what has not changed, too.
              const Result now = at.ValueIn(node);
              if (std::exchange(known, now) != now) notify(now);
            });
      }};
}

}  // namespace paddock::config
