#include "paddock/queue/work_queue.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "paddock/zk/errand.h"
#include "paddock/zk/protected_create.h"
#include "queue/src/claim.h"
#include "queue/src/layout.h"

namespace paddock::queue {
namespace {

using BacklogPtr = std::shared_ptr<Backlog>;

absl::StatusOr<int> ChildrenIn(const absl::StatusOr<zk::Stat>& stat) {
  if (absl::IsNotFound(stat.status())) return 0;
  if (!stat.ok()) return stat.status();
  return stat->child_count;
}

// A protected create, whose node goes again if the flow is abandoned.
zk::Flow<absl::StatusOr<std::string>> Append(BacklogPtr backlog, int priority,
                                             std::string data) {
  const zk::Pending<absl::StatusOr<zk::Created>> creating;
  zk::NewNode node;
  node.path = zk::JoinPath(LanePath(backlog->path, priority), "item-");
  node.data = kItemTag + data;
  node.sequential = true;
  node.parents = zk::Parents::kPersistent;
  const auto create = zk::ProtectedCreate::Start(
      backlog->steps.session(), std::move(node), creating.Sink());
  ++backlog->puts_under_way[priority];
  const absl::Cleanup end = [&] {
    --backlog->puts_under_way[priority];
    create->Abandon();
  };
  const absl::StatusOr<zk::Created> created = co_await creating;
  if (!created.ok()) co_return created.status();
  co_return zk::NameOf(created->path);
}

zk::Flow<absl::StatusOr<std::string>> Produce(BacklogPtr backlog,
                                              std::string data, int priority) {
  if (priority < 0 || priority > kMaxPriority)
    co_return absl::InvalidArgumentError(absl::StrCat(
        "the priority must be from 0 to ", kMaxPriority, ", not ", priority));
  if (data.size() > kMaxItemBytes)
    co_return absl::InvalidArgumentError(
        absl::StrCat("the item has ", data.size(), " bytes, and the limit is ",
                     kMaxItemBytes));
  const auto measuring_dead = backlog->steps.Exists(DeadPath(backlog->path));
  const absl::StatusOr<zk::Stat> lane =
      co_await backlog->steps.Exists(LanePath(backlog->path, priority));
  const absl::StatusOr<zk::Stat> dead = co_await measuring_dead;
  const absl::StatusOr<int> depth = ChildrenIn(lane);
  if (!depth.ok()) co_return depth.status();
  const int bound = std::min(backlog->options.max_depth, kMaxDepth);
  if (*depth + backlog->puts_under_way[priority] >= bound)
    co_return absl::ResourceExhaustedError(
        absl::StrCat("the queue ", backlog->path, " has ", bound,
                     " items of priority ", priority));
  if (ChildrenIn(dead).value_or(0) >= bound)
    co_return absl::ResourceExhaustedError(
        absl::StrCat("the queue ", backlog->path, " has ", bound,
                     " dead letters; discard them"));
  co_return co_await Append(backlog, priority, std::move(data));
}

zk::Flow<absl::StatusOr<Delivery>> Consume(BacklogPtr backlog, bool wait) {
  if (backlog->options.max_attempts < 1)
    co_return absl::InvalidArgumentError("max_attempts must be at least 1");
  while (true) {
    const absl::StatusOr<Backlog::Pick> pick = co_await backlog->Next(wait);
    if (!pick.ok()) co_return pick.status();
    const std::shared_ptr<Claim> claim = Claim::Make(backlog, *pick);
    const absl::StatusOr<zk::Node> node = co_await claim->Stake();
    if (absl::IsNotFound(node.status())) {
      claim->End();
      continue;
    }
    if (!node.ok()) co_return node.status();
    if (!node->data.empty()) {
      Item item;
      item.id = pick->name;
      item.data = node->data.substr(1);
      const int attempt = (node->stat.child_changes + 1) / 2;
      if (attempt <= backlog->options.max_attempts)
        co_return Delivery(claim, std::move(item), attempt);
      const absl::Status buried = co_await backlog->steps.EnsureExists(
          zk::JoinPath(DeadPath(backlog->path), item.id), item.data);
      if (!buried.ok()) co_return buried;
    }
    const absl::Status removed = co_await claim->RemoveItem();
    if (!removed.ok() && !absl::IsAborted(removed)) co_return removed;
  }
}

zk::Flow<absl::StatusOr<Depth>> Count(BacklogPtr backlog) {
  Depth depth;
  for (int lane = 0; lane <= kMaxPriority + 1; ++lane) {
    const bool dead = lane > kMaxPriority;
    const std::string path =
        dead ? DeadPath(backlog->path) : LanePath(backlog->path, lane);
    const absl::StatusOr<zk::Stat> stat = co_await backlog->steps.Exists(path);
    const absl::StatusOr<int> children = ChildrenIn(stat);
    if (!children.ok()) co_return children.status();
    (dead ? depth.dead : depth.items) += *children;
  }
  co_return depth;
}

zk::Flow<absl::StatusOr<std::vector<Item>>> ReadDead(BacklogPtr backlog) {
  absl::StatusOr<std::vector<std::string>> ids =
      co_await backlog->steps.List(DeadPath(backlog->path));
  std::vector<Item> items;
  if (absl::IsNotFound(ids.status())) co_return items;
  if (!ids.ok()) co_return ids.status();
  std::ranges::sort(*ids);  // An id starts with the time of its put.
  for (const std::string& id : *ids) {
    const absl::StatusOr<zk::Node> node =
        co_await backlog->steps.Get(zk::JoinPath(DeadPath(backlog->path), id));
    if (absl::IsNotFound(node.status())) continue;
    if (!node.ok()) co_return node.status();
    items.push_back({id, node->data});
  }
  co_return items;
}

zk::Flow<absl::Status> Discard(BacklogPtr backlog, std::string id) {
  const absl::Status valid = zk::ValidateName(id);
  if (!valid.ok()) co_return valid;
  co_return co_await backlog->steps.Delete(
      zk::JoinPath(DeadPath(backlog->path), id));
}

template <typename Result>
zk::Errand<Result> Plan(const BacklogPtr& backlog, const char* verb,
                        zk::Flow<Result> flow, absl::Duration timeout,
                        std::stop_token stop = {}) {
  return {backlog->steps.session(),
          absl::StrCat(verb, " the queue ", backlog->path), std::move(flow),
          timeout, std::move(stop)};
}

zk::Errand<absl::StatusOr<Delivery>> PlanTake(const BacklogPtr& backlog,
                                              absl::Duration timeout,
                                              std::stop_token stop) {
  const bool wait = timeout > absl::ZeroDuration();
  return Plan(backlog, "get an item from", Consume(backlog, wait),
              wait ? timeout : zk::kDefaultTimeout, std::move(stop));
}

}  // namespace

WorkQueue::WorkQueue(const zk::Client& client, const std::string& path,
                     QueueOptions options)
    : backlog_(std::make_shared<Backlog>(client.session(), path, options)) {}

WorkQueue::~WorkQueue() {
  const std::shared_ptr<zk::Session> session = backlog_->steps.session();
  session->loop().Post([backlog = std::move(backlog_)] {});
}

absl::StatusOr<std::string> WorkQueue::Put(std::string data, int priority,
                                           absl::Duration timeout) const {
  return Plan(backlog_, "add to", Produce(backlog_, std::move(data), priority),
              timeout)
      .Await();
}

void WorkQueue::PutAsync(std::string data, int priority, absl::Duration timeout,
                         zk::Done<absl::StatusOr<std::string>> done,
                         std::stop_token stop) const {
  Plan(backlog_, "add to", Produce(backlog_, std::move(data), priority),
       timeout, std::move(stop))
      .Then(std::move(done));
}

absl::StatusOr<Delivery> WorkQueue::Take(absl::Duration timeout,
                                         std::stop_token stop) const {
  return PlanTake(backlog_, timeout, std::move(stop)).Await();
}

void WorkQueue::TakeAsync(absl::Duration timeout,
                          zk::Done<absl::StatusOr<Delivery>> done,
                          std::stop_token stop) const {
  PlanTake(backlog_, timeout, std::move(stop)).Then(std::move(done));
}

absl::StatusOr<Depth> WorkQueue::Measure(absl::Duration timeout) const {
  return Plan(backlog_, "measure", Count(backlog_), timeout).Await();
}

absl::StatusOr<std::vector<Item>> WorkQueue::DeadLetters(
    absl::Duration timeout) const {
  return Plan(backlog_, "read the dead letters of", ReadDead(backlog_), timeout)
      .Await();
}

absl::Status WorkQueue::DiscardDeadLetter(const std::string& id,
                                          absl::Duration timeout) const {
  return Plan(backlog_, "discard a dead letter of", Discard(backlog_, id),
              timeout)
      .Await();
}

}  // namespace paddock::queue
