#pragma once

#include <string>
#include <vector>

#include "paddock/inventory/store.h"

namespace paddock::inventory {

// An outcome is stored as its gRPC status code and a text: the counts with a
// comma between them for code 0, and otherwise the refusal's message.
std::string OutcomeText(const Outcome& outcome);
absl::StatusOr<Outcome> ReadOutcome(int64_t code, absl::string_view text);

// The order to insert in: it appends to the index when ids rise, and keeps two
// replicas that insert the same ids from deadlocking.
std::vector<const OutcomesById::value_type*> InOrderOfId(
    const OutcomesById& outcomes);

}  // namespace paddock::inventory
