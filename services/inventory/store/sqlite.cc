#include "services/inventory/store/sqlite.h"

#include <system_error>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"

namespace paddock::inventory {

absl::StatusOr<std::unique_ptr<Sqlite>> Sqlite::Open(const std::string& file,
                                                     int flags) {
  auto sqlite = absl::WrapUnique(new Sqlite(file));
  sqlite->Check(sqlite3_open_v2(file.c_str(), &sqlite->db_,
                                flags | SQLITE_OPEN_NOMUTEX, nullptr));
  if (!sqlite->ok()) return sqlite->status_;
  sqlite3_busy_timeout(sqlite->db_, kSqlitePatienceMillis);
  return sqlite;
}

Sqlite::~Sqlite() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(db_);
}

int64_t Sqlite::QueryInt(const char* sql) {
  int64_t value = 0;
  Query(sql, [&value](SqliteRow row) { value = row.Int(0); });
  return value;
}

void Sqlite::ExecuteScript(const std::string& sql) {
  if (ok()) Check(sqlite3_exec(db_, sql.c_str(), nullptr, nullptr, nullptr));
}

absl::Status Sqlite::TakeStatus() {
  if (sqlite3_get_autocommit(db_) == 0)
    Check(sqlite3_exec(db_, "ROLLBACK", nullptr, nullptr, nullptr));
  return std::exchange(status_, absl::OkStatus());
}

void Sqlite::Bind(sqlite3_stmt* statement, int index, int64_t value) {
  sqlite3_bind_int64(statement, index, value);
}

void Sqlite::Bind(sqlite3_stmt* statement, int index, absl::string_view value) {
  // A null pointer would bind NULL.
  sqlite3_bind_text(statement, index, value.empty() ? "" : value.data(),
                    static_cast<int>(value.size()), SQLITE_STATIC);
}

sqlite3_stmt* Sqlite::Prepare(const char* sql) {
  if (!ok()) return nullptr;
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr)
    Check(sqlite3_prepare_v3(db_, sql, -1, SQLITE_PREPARE_PERSISTENT,
                             &statement, nullptr));
  return statement;
}

void Sqlite::Run(sqlite3_stmt* statement,
                 absl::FunctionRef<void(SqliteRow)> on_row) {
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW)
    on_row(SqliteRow(statement));
  if (code != SQLITE_DONE) Check(code);
  sqlite3_reset(statement);
}

void Sqlite::Check(int code) {
  if (code == SQLITE_OK) return;
  std::string message =
      absl::StrCat("cannot use the store ", file_, ": ", sqlite3_errmsg(db_));
  if (code == SQLITE_CANTOPEN || code == SQLITE_IOERR) {
    absl::StrAppend(&message, " (",
                    std::generic_category().message(sqlite3_system_errno(db_)),
                    ")");
  }
  Fail(absl::UnavailableError(message));
}

}  // namespace paddock::inventory
