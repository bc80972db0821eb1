#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "paddock/tools/loopback_http.h"
#include "tests/harness/harness.h"

namespace paddock::gateway {

using Json = nlohmann::json;
using tools::HttpAnswer;

inline testing::AssertionResult IsError(const HttpAnswer& answer, int status,
                                        const std::string& cause) {
  const Json body =
      Json::parse(answer.body, nullptr, /*allow_exceptions=*/false);
  if (answer.status == status && body.contains("error") &&
      body["error"]["message"].get<std::string>().find(cause) !=
          std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "expected " << status << " and \"" << cause << "\", got "
         << answer.head << answer.body;
}

inline Json BodyOf(const HttpAnswer& answer) {
  EXPECT_EQ(answer.status, 200) << answer.body;
  return Json::parse(answer.body);
}

// Runs the gateway as its own process.
class GatewayTest : public harness::ZooKeeperTest {
 protected:
  tools::LocalServer& Serve(const std::vector<std::string>& arguments) {
    return *Must(cluster_->Serve(arguments));
  }

  void StartGateway(std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), "gateway");
    gateway_ = &Serve(flags);
    port_ = Must(zk::ParseEndpoint(gateway_->address)).port;
    const std::string line = Must(gateway_->process->ReadLine(kPatience));
    grpc_address_ = line.substr(line.rfind(' ') + 1);
  }

  HttpAnswer Ask(const std::string& request, const std::string& body = "",
                 const std::vector<std::string>& headers = {}) const {
    return tools::AskHttp(port_, request, body, headers);
  }

  const std::unique_ptr<tools::LocalCluster> cluster_ = MakeCluster(Direct());
  tools::LocalServer* gateway_ = nullptr;
  uint16_t port_ = 0;
  std::string grpc_address_;
};

}  // namespace paddock::gateway
