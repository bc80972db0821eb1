#pragma once

#include <memory>

#include "paddock/runtime/service.h"
#include "services/gateway/src/directory.h"

namespace paddock::gateway {

// Passes each call that the server does not serve itself to the registered
// service that does, with its metadata, deadline and cancellation. It never
// sends one twice. `directory` must outlive it.
std::unique_ptr<runtime::Service> MakeForwarder(const Directory& directory);

}  // namespace paddock::gateway
