#include "paddock/inventory/practice_counter.h"

#include <optional>
#include <utility>

#include "services/inventory/store/postgres_line.h"
#include "services/inventory/store/postgres_schema.h"
#include "services/inventory/store/sqlite.h"
#include "services/inventory/store/store_url.h"
#include "services/inventory/store/writer_lock.h"

namespace paddock::inventory {
namespace {

class SqliteCounter final : public PracticeCounter {
 public:
  absl::Status Open(const std::string& file) {
    auto db = Sqlite::Open(file, SQLITE_OPEN_READWRITE);
    if (!db.ok()) return db.status();
    auto lock = WriterLock::Open(file);
    if (!lock.ok()) return lock.status();
    db_ = *std::move(db);
    writer_lock_ = *std::move(lock);
    return writer_lock_->With([this] {
      db_->ExecuteScript(R"sql(
        PRAGMA synchronous = FULL;
        CREATE TABLE IF NOT EXISTS practice (id INTEGER PRIMARY KEY, units INTEGER NOT NULL) STRICT)sql");
      db_->Execute("INSERT OR IGNORE INTO practice VALUES (0, ?)",
                   kPracticeUnits);
      return db_->TakeStatus();
    });
  }

  absl::StatusOr<int64_t> Read() override {
    const int64_t units = db_->QueryInt("SELECT units FROM practice");
    if (absl::Status read = db_->TakeStatus(); !read.ok()) return read;
    return units;
  }

  absl::Status Write(int64_t units) override {
    return writer_lock_->With([&] {
      db_->Execute("UPDATE practice SET units = ?", units);
      return db_->TakeStatus();
    });
  }

 private:
  std::unique_ptr<WriterLock> writer_lock_;
  std::unique_ptr<Sqlite> db_;
};

class PostgresCounter final : public PracticeCounter {
 public:
  absl::Status Open(const std::string& url) {
    return line_.emplace(url).RunRepeatable([](Postgres& db) {
      BeginSchemaChange(db);
      db.Queue(
          "CREATE TABLE IF NOT EXISTS paddock.practice (id integer PRIMARY "
          "KEY, units bigint NOT NULL)");
      db.Queue(
          "INSERT INTO paddock.practice VALUES (0, $1::bigint) ON CONFLICT DO "
          "NOTHING",
          {PostgresInt(kPracticeUnits)});
      db.Queue("COMMIT");
    });
  }

  absl::StatusOr<int64_t> Read() override {
    int64_t units = 0;
    absl::Status read = line_->RunRepeatable([&units](Postgres& db) {
      db.Queue("SELECT units FROM paddock.practice WHERE id = 0", {},
               [&units](PostgresRow row) { units = row.Int(0); });
    });
    if (!read.ok()) return read;
    return units;
  }

  absl::Status Write(int64_t units) override {
    return line_->RunRepeatable([units](Postgres& db) {
      db.Queue("UPDATE paddock.practice SET units = $1::bigint WHERE id = 0",
               {PostgresInt(units)});
    });
  }

 private:
  std::optional<PostgresLine> line_;
};

template <typename Counter>
absl::StatusOr<std::unique_ptr<PracticeCounter>> Open(
    const std::string& location) {
  auto counter = std::make_unique<Counter>();
  if (absl::Status opened = counter->Open(location); !opened.ok())
    return opened;
  return counter;
}

}  // namespace

absl::StatusOr<std::unique_ptr<PracticeCounter>> OpenPracticeCounter(
    const std::string& url) {
  const absl::StatusOr<StoreUrl> parsed = ParseStoreUrl(url);
  if (!parsed.ok()) return parsed.status();
  return parsed->kind == StoreUrl::Kind::kSqlite
             ? Open<SqliteCounter>(parsed->location)
             : Open<PostgresCounter>(parsed->location);
}

}  // namespace paddock::inventory
