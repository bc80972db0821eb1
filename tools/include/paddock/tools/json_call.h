#pragma once

#include <functional>
#include <string>

#include "paddock/runtime/caller.h"

namespace paddock::tools {

struct JsonCall {
  std::string method;  // "package.Service/Method"
  std::string request = "{}";
  runtime::Metadata metadata;
  absl::Duration timeout = absl::Seconds(30);
};

// Calls any method of a server that offers reflection, with one request in
// protobuf's JSON. `on_response` gets each response as one line of JSON.
absl::Status CallWithJson(
    const std::shared_ptr<grpc::Channel>& channel, const JsonCall& call,
    const std::function<void(const std::string&)>& on_response);

}  // namespace paddock::tools
