#pragma once

#include <memory>

#include "paddock/runtime/service.h"
#include "services/gateway/src/directory.h"

namespace paddock::gateway {

// Replaces the server's own reflection with that of all registered services.
// `directory` must outlive it.
std::unique_ptr<runtime::Service> MakeMergedReflection(
    const Directory& directory);

}  // namespace paddock::gateway
