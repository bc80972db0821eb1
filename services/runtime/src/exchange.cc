#include "paddock/runtime/exchange.h"

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/sync_stream.h>

#include "absl/strings/str_cat.h"
#include "paddock/runtime/completion.h"

namespace paddock::runtime {

using google::protobuf::Message;

absl::Status Exchange::Call(const std::string& path, const Message& request,
                            Message& response,
                            const std::function<void()>& on_response) const {
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
  for (const auto& [key, value] : metadata) {
    if (!IsValidHeader(key, value)) {
      return absl::InvalidArgumentError(
          absl::StrCat("bad header \"", key,
                       "\": a name has letters, digits and -_. and a value "
                       "printable ASCII"));
    }
    context.AddMetadata(key, value);
  }
  const grpc::internal::RpcMethod method(
      path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING);
  const std::unique_ptr<grpc::ClientReaderWriter<Message, Message>> stream(
      grpc::internal::ClientReaderWriterFactory<Message, Message>::Create(
          &channel, method, &context));
  stream->WriteLast(request, {});
  while (stream->Read(&response)) on_response();
  absl::Status status = FromGrpc(stream->Finish());
  if (absl::IsUnimplemented(status) && status.message().empty())
    return absl::UnimplementedError(
        absl::StrCat("the server does not serve ", path));
  return status;
}

absl::StatusOr<reflection::Response> Exchange::Reflect(
    const reflection::Request& request) const {
  reflection::Response response;
  if (absl::Status asked = Call(kReflectionMethod, request, response, [] {});
      !asked.ok())
    return asked;
  return response;
}

absl::StatusOr<std::vector<std::string>> Exchange::ListServices() const {
  reflection::Request request;
  request.set_list_services("*");
  const absl::StatusOr<reflection::Response> response = Reflect(request);
  if (!response.ok()) return response.status();
  std::vector<std::string> names;
  for (const auto& service : response->services().service())
    names.push_back(service.name());
  return names;
}

}  // namespace paddock::runtime
