#include "paddock/greeter/greeter.h"

#include "absl/strings/str_cat.h"
#include "paddock/greeter/v1/greeter.grpc.pb.h"
#include "paddock/runtime/call.h"

namespace paddock::greeter {
namespace {

constexpr size_t kMaxNameBytes = 256;

class Greeter final : public runtime::Service {
 public:
  void AddTo(grpc::ServerBuilder& builder) override {
    builder.RegisterService(&rpc_);
  }
  std::string grpc_name() const override {
    return v1::GreeterService::service_full_name();
  }

  absl::Status Start(const runtime::Host& host) override {
    runtime::Handle(host, rpc_, &Rpc::RequestSayHello, [&host](auto& call) {
      const std::string& name = call.request().name();
      if (name.size() > kMaxNameBytes) {
        return call.Finish(absl::InvalidArgumentError(
            absl::StrCat("the name has ", name.size(),
                         " bytes, and the limit is ", kMaxNameBytes)));
      }
      call.response().set_message(
          absl::StrCat("Hello, ", name.empty() ? "world" : name, "!"));
      call.response().set_instance(host.address);
      call.Finish();
    });
    return absl::OkStatus();
  }

 private:
  using Rpc = v1::GreeterService::AsyncService;
  Rpc rpc_;
};

}  // namespace

std::shared_ptr<runtime::Service> MakeService() {
  return std::make_shared<Greeter>();
}

}  // namespace paddock::greeter
