// Clients that know nothing of Paddock but its protos, or not even those.

#include "tests/cli_fixture.h"

namespace paddock {
namespace {

using harness::RunProgram;
using OtherClientsTest = CliTest;

TEST_F(OtherClientsTest, GrpcurlCallsBothServicesAndTheHealthCheck) {
  const std::string greeter = Serve({"greeter"}).address;
  const std::string inventory = Serve({"inventory"}).address;
  const auto grpcurl = [](const std::string& address, const std::string& method,
                          const std::string& request) {
    return RunProgram({harness::InSource("build/tools/bin/grpcurl"),
                       "-plaintext", "-d", request, address, method});
  };
  EXPECT_THAT(OutputOf(grpcurl(greeter, kSayHello, R"({"name":"Ada"})")),
              HasSubstr("Hello, Ada!"));
  EXPECT_THAT(OutputOf(grpcurl(greeter, "grpc.health.v1.Health/Check", "{}")),
              HasSubstr("SERVING"));
  OutputOf(grpcurl(inventory, "paddock.inventory.v1.InventoryService/SetStock",
                   R"({"sku":"mug","quantity":3})"));
  const std::string order = R"({"items":[{"sku":"mug","quantity":2}]})";
  EXPECT_EQ(Json::parse(OutputOf(grpcurl(inventory, kPurchase,
                                         order)))["remaining"][0]["available"],
            "1");
  EXPECT_THAT(grpcurl(inventory, kPurchase, order).errors,
              HasSubstr("FailedPrecondition"));
}

TEST_F(OtherClientsTest, PythonExampleCallsBothServices) {
  EXPECT_EQ(OutputOf(RunProgram({harness::InSource("examples/python/run"),
                                 Serve({"greeter"}).address,
                                 Serve({"inventory"}).address})),
            "Hello, Python!\nbought one, leaving 1\nbought one, leaving "
            "0\nsold out\n");
}

TEST_F(OtherClientsTest,
       PlainCppExampleFindsZooKeeperInTheEnvironmentAndIgnoresAProxy) {
  const std::string address = Serve({"greeter"}).address;
  EXPECT_THAT(
      OutputOf(RunProgram(
          {harness::Built("greet"), "zk:///greeter"},
          {"PADDOCK_ZK=" + Direct().ensemble,
           "http_proxy=http://" + tools::LoopbackAddress(tools::FreePort())})),
      HasSubstr("Hello, Ada! from " + address));
}

}  // namespace
}  // namespace paddock
