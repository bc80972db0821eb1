// Calls the greeter through ZooKeeper with plain gRPC. Linking
// paddock::resolver is all that a program needs for zk: targets.
//
// Usage: greet [TARGET]

#include <grpcpp/create_channel.h>

#include <iostream>

#include "paddock/greeter/v1/greeter.grpc.pb.h"

int main(int argc, char** argv) {
  namespace v1 = paddock::greeter::v1;
  const char* target = argc > 1 ? argv[1] : "zk://127.0.0.1:2181/greeter";

  auto channel =
      grpc::CreateChannel(target, grpc::InsecureChannelCredentials());
  auto greeter = v1::GreeterService::NewStub(channel);

  for (int i = 0; i < 4; ++i) {
    grpc::ClientContext context;
    v1::SayHelloRequest request;
    request.set_name("Ada");
    v1::SayHelloResponse response;
    const grpc::Status status = greeter->SayHello(&context, request, &response);
    if (!status.ok()) {
      std::cerr << status.error_message() << '\n';
      return 1;
    }
    std::cout << response.message() << " from " << response.instance() << '\n';
  }
}
