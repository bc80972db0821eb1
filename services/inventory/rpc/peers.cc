#include "services/inventory/rpc/peers.h"

#include "absl/strings/str_cat.h"

namespace paddock::inventory {

absl::Status CheckSameDatabase(const discovery::InstanceList& replicas,
                               const std::string& identity) {
  const discovery::Instance* eldest = nullptr;
  for (const auto& replica : replicas) {
    if (replica->metadata.contains(kDatabaseKey) &&
        (eldest == nullptr || replica->seniority < eldest->seniority))
      eldest = replica.get();
  }
  if (eldest == nullptr || eldest->metadata.at(kDatabaseKey) == identity)
    return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the inventory replica at ", eldest->endpoint.ToString(),
                   " uses another database; give every replica the same "
                   "--store, or this one a chroot of its own in --zk"));
}

}  // namespace paddock::inventory
