#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "paddock/tools/loopback.h"

namespace paddock::tools {

struct HttpAnswer {
  int status = 0;  // 0 if none came.
  std::string head;
  std::string body;

  std::string Header(const std::string& name) const;  // Empty if absent.
};

// Reads until the server closes the connection.
HttpAnswer ReadHttpAnswer(const LoopbackSocket& link);

// One request on a connection of its own. `request` is "METHOD /path", and each
// header "Name: value".
HttpAnswer AskHttp(uint16_t port, const std::string& request,
                   const std::string& body = "",
                   const std::vector<std::string>& headers = {});

}  // namespace paddock::tools
