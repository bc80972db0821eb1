#include "services/gateway/src/merged_reflection.h"

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/server_builder_option.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>

#include <algorithm>
#include <deque>

#include "absl/strings/match.h"
#include "paddock/runtime/exchange.h"

namespace paddock::gateway {
namespace {

using reflection::Request;
using reflection::Response;

constexpr char kReflectionV1Method[] =
    "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
constexpr absl::Duration kBackendTimeout = absl::Seconds(2);

Response Answer(const Request& request, const Directory& directory) {
  Response response;
  std::deque<Channel> backends;  // The likeliest first.
  for (const auto& [service, channel] : directory.GrpcServices()) {
    response.mutable_services()->add_service()->set_name(service);
    if (absl::StartsWith(request.file_containing_symbol(), service)) {
      std::erase(backends, channel);
      backends.push_front(channel);
    } else if (std::ranges::count(backends, channel) == 0) {
      backends.push_back(channel);
    }
  }
  if (request.question_case() != Request::kListServices) {
    for (const Channel& backend : backends) {
      absl::StatusOr<Response> found =
          runtime::Exchange{*backend, {}, kBackendTimeout}.Reflect(request);
      if (found.ok() && !found->has_error()) return *std::move(found);
    }
    response.mutable_error()->set_code(grpc::StatusCode::NOT_FOUND);
    response.mutable_error()->set_message(
        "no registered service that is up knows this");
  } else {
    response.mutable_services();  // An empty list is an answer too.
  }
  *response.mutable_original_request() = request;
  return response;
}

// Linking gRPC's reflection library adds its service to every server.
class WithoutOwnReflection final : public grpc::ServerBuilderOption {
  void UpdateArguments(grpc::ChannelArguments* /*arguments*/) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>*
                         plugins) override {
    std::erase_if(*plugins, [](const auto& plugin) {
      return plugin->name() == "proto_server_reflection";
    });
  }
};

// Synchronous, like gRPC's own: each stream has a thread.
class MergedReflection final : public runtime::Service, private grpc::Service {
 public:
  explicit MergedReflection(const Directory& directory) {
    const auto serve =
        [&directory](MergedReflection* /*self*/,
                     grpc::ServerContext* /*context*/,
                     grpc::ServerReaderWriter<Response, Request>* stream) {
          for (Request request; stream->Read(&request);)
            stream->Write(Answer(request, directory));
          return grpc::Status::OK;
        };
    for (const char* method :
         {runtime::kReflectionMethod, kReflectionV1Method}) {
      AddMethod(new grpc::internal::RpcServiceMethod(
          method, grpc::internal::RpcMethod::BIDI_STREAMING,
          new grpc::internal::BidiStreamingHandler<MergedReflection, Request,
                                                   Response>(serve, this)));
    }
  }

  void AddTo(grpc::ServerBuilder& builder) override {
    builder.SetOption(std::make_unique<WithoutOwnReflection>());
    builder.RegisterService(this);
  }

  std::string grpc_name() const override { return ""; }
  absl::Status Start(const runtime::Host& /*host*/) override {
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<runtime::Service> MakeMergedReflection(
    const Directory& directory) {
  return std::make_unique<MergedReflection>(directory);
}

}  // namespace paddock::gateway
