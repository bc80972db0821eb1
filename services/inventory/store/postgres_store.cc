#include "services/inventory/store/postgres_store.h"

#include <array>
#include <bit>
#include <mutex>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "services/inventory/store/outcome_row.h"
#include "services/inventory/store/postgres_line.h"
#include "services/inventory/store/postgres_schema.h"

namespace paddock::inventory {
namespace {

Counts CountsIn(PostgresRow row) {
  return {row.Int(0), row.Int(1), row.Int(2), row.Int(3)};
}

StockRow StockIn(PostgresRow row) {
  return {std::string(row.Text(4)), CountsIn(row)};
}

// Holds each row's values column by column, as unnest() takes them.
template <size_t kWidth>
class Columns {
 public:
  template <typename... Values>
  void AddRow(const Values&... values) {
    static_assert(sizeof...(values) == kWidth);
    size_t at = 0;
    (columns_[at++].Add(values), ...);
  }

  // Does nothing if there is no row.
  void Queue(Postgres& db, const char* sql,
             Postgres::OnRow on_row = nullptr) const {
    if (columns_[0].bytes().empty()) return;
    std::apply(
        [&](const auto&... column) {
          db.Queue(sql, {column.bytes()...}, std::move(on_row));
        },
        columns_);
  }

 private:
  std::array<PostgresArray, kWidth> columns_;
};

Columns<1> ColumnOf(const std::vector<absl::string_view>& texts) {
  Columns<1> column;
  for (const absl::string_view text : texts) column.AddRow(text);
  return column;
}

// Each statement sees what was committed before it began, so the reads come in
// statements of their own, after the locks.
absl::StatusOr<Found> Read(Postgres& db, const Reads& reads) {
  Found found;
  absl::Status garbled;
  // The keys of what is found must point into the batch.
  const absl::flat_hash_set<absl::string_view> skus(reads.skus.begin(),
                                                    reads.skus.end());
  const absl::flat_hash_set<absl::string_view> ids(reads.request_ids.begin(),
                                                   reads.request_ids.end());
  Columns<1> stripes;
  for (const FenceRequest& fence : reads.fences)
    stripes.AddRow(int64_t{fence.stripe});
  db.Queue("BEGIN");
  stripes.Queue(db,
                "SELECT fence FROM paddock.fences WHERE stripe = "
                "ANY($1::bigint[]) ORDER BY stripe FOR UPDATE",
                [&](PostgresRow row) { found.fences.push_back(row.Int(0)); });
  ColumnOf(reads.skus)
      .Queue(db, R"sql(
    SELECT available, reserved, sold, received, sku
    FROM paddock.stock WHERE sku = ANY($1::bytea[]))sql",
             [&](PostgresRow row) {
               found.counts[*skus.find(row.Text(4))] = CountsIn(row);
             });
  ColumnOf(reads.request_ids)
      .Queue(db, R"sql(
    SELECT fingerprint, code, answer, request_id
    FROM paddock.outcomes WHERE request_id = ANY($1::bytea[]))sql",
             [&](PostgresRow row) {
               absl::StatusOr<Outcome> outcome =
                   ReadOutcome(row.Int(1), row.Text(2));
               if (!outcome.ok()) return garbled.Update(outcome.status());
               found.outcomes[*ids.find(row.Text(3))] = {
                   std::bit_cast<uint64_t>(row.Int(0)), *std::move(outcome)};
             });
  if (absl::Status read = db.Run(); !read.ok()) return read;
  if (!garbled.ok()) return garbled;
  if (found.fences.size() != reads.fences.size())
    return absl::DataLossError("the store has lost a fence row");
  for (size_t i = 0; i < found.fences.size(); ++i)
    found.fences[i] += reads.fences[i].raise ? 1 : 0;
  return found;
}

void QueueWrites(Postgres& db, const Reads& reads, const Writes& writes) {
  Columns<1> raised;
  for (const auto& [stripe, raise] : reads.fences) {
    if (raise) raised.AddRow(int64_t{stripe});
  }
  raised.Queue(db,
               "UPDATE paddock.fences SET fence = fence + 1 WHERE stripe = "
               "ANY($1::bigint[])");

  Columns<4> outcomes;
  for (const auto* recorded : InOrderOfId(writes.outcomes)) {
    const auto& [fingerprint, outcome] = recorded->second;
    outcomes.AddRow(recorded->first, std::bit_cast<int64_t>(fingerprint),
                    static_cast<int64_t>(outcome.refusal.code()),
                    OutcomeText(outcome));
  }
  outcomes.Queue(db, R"sql(
    INSERT INTO paddock.outcomes (request_id, fingerprint, code, answer)
    SELECT * FROM unnest($1::bytea[], $2::bigint[], $3::bigint[], $4::bytea[]))sql");

  Columns<5> stock;
  for (const auto& [sku, counts] : writes.counts)
    stock.AddRow(sku, counts.available, counts.reserved, counts.sold,
                 counts.received);
  stock.Queue(db, R"sql(
    INSERT INTO paddock.stock SELECT * FROM
      unnest($1::bytea[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[])
    ON CONFLICT (sku) DO UPDATE SET (available, reserved, sold, received) =
      (excluded.available, excluded.reserved, excluded.sold, excluded.received))sql");

  Columns<4> ledger;
  for (const LedgerEntry& entry : writes.ledger)
    ledger.AddRow(entry.request_id, entry.sku, static_cast<int64_t>(entry.kind),
                  entry.quantity);
  ledger.Queue(db, R"sql(
    INSERT INTO paddock.ledger (request_id, sku, kind, quantity)
    SELECT * FROM unnest($1::bytea[], $2::bytea[], $3::bigint[], $4::bigint[]))sql");
}

// Fetches from a cursor until it ends.
absl::Status Drain(Postgres& db, const char* fetch,
                   absl::FunctionRef<void(PostgresRow)> on_row) {
  for (bool more = true; std::exchange(more, false);) {
    db.Queue(fetch, {}, [&](PostgresRow row) {
      more = true;
      on_row(row);
    });
    if (absl::Status fetched = db.Run(); !fetched.ok()) return fetched;
  }
  return absl::OkStatus();
}

class PostgresStore final : public Store {
 public:
  PostgresStore(const std::string& url, Access access)
      : access_(access), writer_(url), reader_(url) {}

  absl::Status Open() {
    absl::Status status = reader_.Connected().status();
    if (status.ok() && access_ == Access::kReadWrite)
      status = writer_.Connected().status();
    identity_ = reader_.identity();
    return status;
  }

  std::string identity() const override { return identity_; }

  absl::Status Transact(
      const Reads& reads,
      absl::FunctionRef<const Writes*(Found)> decide) override {
    if (access_ != Access::kReadWrite)
      return absl::FailedPreconditionError(
          "the store was opened for reading only");
    const absl::StatusOr<Postgres*> connected = writer_.Connected();
    if (!connected.ok()) return connected.status();
    Postgres& db = **connected;
    absl::StatusOr<Found> found = Read(db, reads);
    // Not tried again here: the caller's cache may not fit a restarted server.
    if (db.broken()) return absl::AbortedError(found.status().message());
    absl::Status status = found.status();
    const Writes* writes = found.ok() ? decide(*std::move(found)) : nullptr;
    if (writes != nullptr) QueueWrites(db, reads, *writes);
    db.Queue(writes != nullptr ? "COMMIT" : "ROLLBACK");
    status.Update(db.Run());
    return status;
  }

  absl::StatusOr<std::vector<StockRow>> List(const std::string& first,
                                             int limit) override {
    const std::lock_guard lock(reader_mutex_);
    std::vector<StockRow> rows;
    absl::Status read = reader_.RunRepeatable([&](Postgres& db) {
      rows.clear();
      db.Queue(R"sql(
        SELECT available, reserved, sold, received, sku FROM paddock.stock
        WHERE sku >= $1::bytea ORDER BY sku LIMIT $2::bigint)sql",
               {first, PostgresInt(limit)},
               [&rows](PostgresRow row) { rows.push_back(StockIn(row)); });
    });
    if (!read.ok()) return read;
    return rows;
  }

  absl::Status Scan(
      absl::FunctionRef<void(StockRow)> on_stock,
      absl::FunctionRef<void(const LedgerEntry&)> on_entry) override {
    const std::lock_guard lock(reader_mutex_);
    Postgres* db = nullptr;
    absl::Status status = reader_.RunRepeatable([&db](Postgres& connected) {
      db = &connected;
      db->Queue("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
      db->Queue(
          "DECLARE stock NO SCROLL CURSOR FOR SELECT available, reserved, "
          "sold, received, sku FROM paddock.stock");
      db->Queue(
          "DECLARE ledger NO SCROLL CURSOR FOR SELECT request_id, sku, kind, "
          "quantity FROM paddock.ledger");
    });
    if (status.ok())
      status = Drain(*db, "FETCH 10000 FROM stock",
                     [&](PostgresRow row) { on_stock(StockIn(row)); });
    if (status.ok()) {
      status = Drain(*db, "FETCH 10000 FROM ledger", [&](PostgresRow row) {
        on_entry({row.Text(0), row.Text(1), static_cast<ChangeKind>(row.Int(2)),
                  row.Int(3)});
      });
    }
    if (!status.ok()) return status;
    db->Queue("COMMIT");
    return db->Run();
  }

 private:
  const Access access_;
  std::string identity_;
  PostgresLine writer_;
  std::mutex reader_mutex_;
  PostgresLine reader_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const std::string& url,
                                                         Access access) {
  if (access == Access::kReadWrite) {
    const absl::StatusOr<std::unique_ptr<Postgres>> db = Postgres::Open(url);
    if (!db.ok()) return db.status();
    if (absl::Status migrated = MigratePostgres(**db); !migrated.ok())
      return migrated;
  }
  auto store = std::make_unique<PostgresStore>(url, access);
  if (absl::Status opened = store->Open(); !opened.ok()) return opened;
  return store;
}

}  // namespace paddock::inventory
