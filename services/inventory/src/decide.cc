#include "services/inventory/src/decide.h"

#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"

namespace paddock::inventory {
namespace {

// What this batch wrote, or else what it found.
template <typename Map>
const typename Map::mapped_type* FindIn(const Map& written, const Map& found,
                                        absl::string_view key) {
  if (const auto at = written.find(key); at != written.end())
    return &at->second;
  const auto at = found.find(key);
  return at == found.end() ? nullptr : &at->second;
}

// Changes `counts`, and returns the quantity for the ledger.
absl::StatusOr<int64_t> Move(ChangeKind kind, const Item& item,
                             Counts& counts) {
  if (kind == ChangeKind::kPurchase) {
    if (counts.available < item.quantity) {
      return absl::FailedPreconditionError(
          absl::StrCat(Quoted(item.sku), " is sold out: ", item.quantity,
                       " wanted, ", counts.available, " available"));
    }
    counts.available -= item.quantity;
    counts.sold += item.quantity;
    return item.quantity;
  }
  const int64_t received = kind == ChangeKind::kSet
                               ? item.quantity - counts.available
                               : item.quantity;
  // No other count exceeds this one, so none can overflow before it.
  if (__builtin_add_overflow(counts.received, received, &counts.received)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the units received of ", Quoted(item.sku), " would overflow 64 bits"));
  }
  counts.available += received;
  return received;
}

Outcome Apply(const Change& change, const CountsBySku& found, Writes& writes) {
  absl::InlinedVector<std::pair<Counts, int64_t>, 1> moves;
  for (const Item& item : change.items) {
    const Counts* known = FindIn(writes.counts, found, item.sku);
    if (known == nullptr && change.kind != ChangeKind::kSet)
      return {.refusal = UnknownSku(item.sku)};
    Counts counts = known == nullptr ? Counts() : *known;
    const absl::StatusOr<int64_t> quantity = Move(change.kind, item, counts);
    if (!quantity.ok()) return {.refusal = quantity.status()};
    moves.emplace_back(counts, *quantity);
  }
  Outcome outcome;
  for (size_t i = 0; i < moves.size(); ++i) {
    const auto& [counts, quantity] = moves[i];
    writes.counts[change.items[i].sku] = counts;
    writes.ledger.push_back(
        {change.request_id, change.items[i].sku, change.kind, quantity});
    outcome.available.push_back(counts.available);
  }
  return outcome;
}

Answer AnswerTo(const Change& change, const CountsBySku& counts,
                const OutcomesById& recorded, Writes& writes) {
  if (change.request_id.empty())
    return {.outcome = Apply(change, counts, writes)};
  // The id comes first, or a retry of the last sale would be told "sold out".
  const uint64_t fingerprint = FingerprintOf(change);
  if (const RecordedOutcome* first =
          FindIn(writes.outcomes, recorded, change.request_id)) {
    if (first->fingerprint == fingerprint)
      return {.outcome = first->outcome, .replayed = true};
    return {.outcome = {.refusal = absl::AlreadyExistsError(absl::StrCat(
                            "the request id ", Quoted(change.request_id),
                            " was used for a different request"))}};
  }
  Outcome outcome = Apply(change, counts, writes);
  writes.outcomes[change.request_id] = {fingerprint, outcome};
  return {.outcome = std::move(outcome)};
}

}  // namespace

Decision Decide(std::span<const Change* const> changes,
                const CountsBySku& counts, const OutcomesById& recorded) {
  Decision decision;
  decision.answers.reserve(changes.size());
  decision.writes.outcomes.reserve(changes.size());
  for (const Change* change : changes)
    decision.answers.push_back(
        AnswerTo(*change, counts, recorded, decision.writes));
  return decision;
}

absl::Status UnknownSku(absl::string_view sku) {
  return absl::NotFoundError(
      absl::StrCat("unknown SKU ", Quoted(sku), "; set its stock first"));
}

}  // namespace paddock::inventory
