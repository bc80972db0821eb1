#pragma once

#include <memory>
#include <string>

#include "paddock/zk/session.h"

namespace paddock::zk {

// Deletes `path`, trying again on every new link until the server has answered
// or the client is closed. A node that is not there counts as deleted. Meant
// for paths that nobody else creates: a late try would delete their node.
// Call on the session's loop.
void GuaranteedDelete(const std::shared_ptr<Session>& session, std::string path,
                      Done<absl::Status> done = nullptr);

}  // namespace paddock::zk
