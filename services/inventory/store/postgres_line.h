#pragma once

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "services/inventory/store/postgres.h"

namespace paddock::inventory {

// A connection to one Paddock database that is made again when it breaks. Not
// thread-safe.
class PostgresLine {
 public:
  explicit PostgresLine(std::string url) : url_(std::move(url)) {}

  // Known after the first connection.
  const std::string& identity() const { return identity_; }

  absl::StatusOr<Postgres*> Connected();

  // Runs the statements that `queue` queues, which must be safe to repeat: an
  // idle connection shows that it has died only when it is used.
  absl::Status RunRepeatable(absl::FunctionRef<void(Postgres&)> queue);

 private:
  const std::string url_;
  std::string identity_;
  std::unique_ptr<Postgres> db_;
};

}  // namespace paddock::inventory
