#include "paddock/discovery/registration.h"

#include <utility>

#include "absl/memory/memory.h"
#include "absl/time/clock.h"
#include "paddock/zk/path.h"
#include "paddock/zk/unique_id.h"

namespace paddock::discovery {

absl::StatusOr<std::unique_ptr<Registration>> Registration::Start(
    const zk::Client& client, Instance instance) {
  if (instance.id.empty()) instance.id = zk::UniqueId();
  instance.registered_at =
      absl::FromUnixMillis(absl::ToUnixMillis(absl::Now()));
  const absl::StatusOr<std::string> directory = ServicePath(instance.service);
  if (!directory.ok()) return directory.status();
  if (absl::Status valid = zk::ValidateName(instance.id); !valid.ok())
    return valid;
  absl::StatusOr<std::string> record = EncodeRecord(instance);
  if (!record.ok()) return record.status();
  std::string path = zk::JoinPath(*directory, instance.id);
  return absl::WrapUnique(new Registration(
      client, std::move(instance), std::move(path), *std::move(record)));
}

Registration::Registration(const zk::Client& client, Instance instance,
                           std::string path, std::string record)
    : instance_(std::move(instance)),
      node_(client, std::move(path), std::move(record)) {}

}  // namespace paddock::discovery
