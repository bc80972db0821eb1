#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "paddock/runtime/service.h"

namespace paddock::inventory {

inline constexpr char kRaceBuy[] = "/paddock.inventory.v1.RaceService/Buy";
inline constexpr char kGetRace[] = "/paddock.inventory.v1.RaceService/GetRace";
inline constexpr char kResetRace[] =
    "/paddock.inventory.v1.RaceService/ResetRace";

// The lost-update experiment, to be published beside the inventory service.
// `store_url` names that service's store.
absl::StatusOr<std::shared_ptr<runtime::Service>> MakeRaceService(
    const std::string& store_url);

}  // namespace paddock::inventory
