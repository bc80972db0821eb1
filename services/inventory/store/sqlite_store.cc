#include "services/inventory/store/sqlite_store.h"

#include <sys/stat.h>

#include <bit>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "services/inventory/store/outcome_row.h"
#include "services/inventory/store/sqlite.h"
#include "services/inventory/store/sqlite_schema.h"
#include "services/inventory/store/writer_lock.h"

namespace paddock::inventory {
namespace {

Counts CountsIn(SqliteRow row) {
  return {row.Int(0), row.Int(1), row.Int(2), row.Int(3)};
}

StockRow StockIn(SqliteRow row) {
  return {std::string(row.Text(4)), CountsIn(row)};
}

Found Read(Sqlite& db, const Reads& reads) {
  Found found;
  for (const auto& [stripe, raise] : reads.fences) {
    if (raise)
      db.Execute("UPDATE fences SET fence = fence + 1 WHERE stripe = ?",
                 stripe);
    db.Query(
        "SELECT fence FROM fences WHERE stripe = ?",
        [&](SqliteRow row) { found.fences.push_back(row.Int(0)); }, stripe);
  }
  if (found.fences.size() != reads.fences.size())
    db.Fail(absl::DataLossError("the store has lost a fence row"));
  for (const absl::string_view sku : reads.skus) {
    db.Query(
        "SELECT available, reserved, sold, received FROM stock WHERE sku = ?",
        [&](SqliteRow row) { found.counts[sku] = CountsIn(row); }, sku);
  }
  for (const absl::string_view id : reads.request_ids) {
    db.Query(
        "SELECT fingerprint, code, answer FROM outcomes WHERE request_id = ?",
        [&](SqliteRow row) {
          absl::StatusOr<Outcome> outcome =
              ReadOutcome(row.Int(1), row.Text(2));
          if (!outcome.ok()) return db.Fail(outcome.status());
          found.outcomes[id] = {std::bit_cast<uint64_t>(row.Int(0)),
                                *std::move(outcome)};
        },
        id);
  }
  return found;
}

void Write(Sqlite& db, const Writes& writes) {
  const int64_t now = absl::ToUnixMillis(absl::Now());
  for (const auto& [sku, counts] : writes.counts) {
    db.Execute("INSERT OR REPLACE INTO stock VALUES (?, ?, ?, ?, ?)", sku,
               counts.available, counts.reserved, counts.sold, counts.received);
  }
  for (const LedgerEntry& entry : writes.ledger) {
    db.Execute("INSERT INTO ledger VALUES (NULL, ?, ?, ?, ?, ?)", now,
               entry.request_id, entry.sku, static_cast<int64_t>(entry.kind),
               entry.quantity);
  }
  for (const auto* recorded : InOrderOfId(writes.outcomes)) {
    const auto& [fingerprint, outcome] = recorded->second;
    db.Execute("INSERT INTO outcomes VALUES (?, ?, ?, ?, ?)", recorded->first,
               now, std::bit_cast<int64_t>(fingerprint),
               static_cast<int64_t>(outcome.refusal.code()),
               OutcomeText(outcome));
  }
}

class SqliteStore final : public Store {
 public:
  absl::Status Open(const std::string& file, Access access) {
    if (access == Access::kReadWrite) {
      if (absl::Status opened = OpenWriter(file); !opened.ok()) return opened;
    }
    auto reader = Sqlite::Open(file, SQLITE_OPEN_READONLY);
    if (!reader.ok()) return reader.status();
    reader_ = *std::move(reader);
    const absl::StatusOr<std::string> id = CheckSqlite(*reader_, file);
    if (!id.ok()) return id.status();
    // A copy of the file has the same id, and would sell the same stock again.
    struct stat about{};
    stat(file.c_str(), &about);
    identity_ = absl::StrCat(*id, "/", about.st_ino);
    return absl::OkStatus();
  }

  std::string identity() const override { return identity_; }

  absl::Status Transact(
      const Reads& reads,
      absl::FunctionRef<const Writes*(Found)> decide) override {
    if (!writer_)
      return absl::FailedPreconditionError(
          "the store was opened for reading only");
    return writer_lock_->With([&] {
      writer_->Execute("BEGIN IMMEDIATE");
      Found found = Read(*writer_, reads);
      if (const Writes* writes =
              writer_->ok() ? decide(std::move(found)) : nullptr) {
        Write(*writer_, *writes);
        writer_->Execute("COMMIT");
      }
      return writer_->TakeStatus();
    });
  }

  absl::StatusOr<std::vector<StockRow>> List(const std::string& first,
                                             int limit) override {
    const std::lock_guard lock(reader_mutex_);
    std::vector<StockRow> rows;
    reader_->Query(
        "SELECT available, reserved, sold, received, sku FROM stock WHERE sku "
        ">= ? ORDER BY sku LIMIT ?",
        [&rows](SqliteRow row) { rows.push_back(StockIn(row)); }, first, limit);
    if (absl::Status read = reader_->TakeStatus(); !read.ok()) return read;
    return rows;
  }

  absl::Status Scan(
      absl::FunctionRef<void(StockRow)> on_stock,
      absl::FunctionRef<void(const LedgerEntry&)> on_entry) override {
    const std::lock_guard lock(reader_mutex_);
    reader_->Execute("BEGIN");
    reader_->Query("SELECT available, reserved, sold, received, sku FROM stock",
                   [&](SqliteRow row) { on_stock(StockIn(row)); });
    reader_->Query(
        "SELECT request_id, sku, kind, quantity FROM ledger",
        [&](SqliteRow row) {
          on_entry({row.Text(0), row.Text(1),
                    static_cast<ChangeKind>(row.Int(2)), row.Int(3)});
        });
    return reader_->TakeStatus();
  }

 private:
  absl::Status OpenWriter(const std::string& file) {
    auto writer =
        Sqlite::Open(file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    if (!writer.ok()) return writer.status();
    // SQLite falls back to reading without a word.
    if ((*writer)->read_only())
      return absl::PermissionDeniedError(absl::StrCat(
          "cannot write to the store ", file, ": the file is read-only"));
    auto lock = WriterLock::Open(file);
    if (!lock.ok()) return lock.status();
    writer_ = *std::move(writer);
    writer_lock_ = *std::move(lock);
    return writer_lock_->With([&] {
      writer_->ExecuteScript(
          "PRAGMA synchronous = FULL; PRAGMA cache_size = -16384; PRAGMA "
          "journal_size_limit = 67108864");
      return MigrateSqlite(*writer_, file);
    });
  }

  std::string identity_;
  std::unique_ptr<WriterLock> writer_lock_;
  // Closed after the reader: the last connection to go, if it can write, folds
  // the WAL into the file. It holds SQLite's exclusive lock for that.
  std::unique_ptr<Sqlite> writer_;
  std::mutex reader_mutex_;
  std::unique_ptr<Sqlite> reader_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const std::string& file,
                                                       Access access) {
  auto store = std::make_unique<SqliteStore>();
  if (absl::Status opened = store->Open(file, access); !opened.ok())
    return opened;
  return store;
}

}  // namespace paddock::inventory
