#include "paddock/tools/json_call.h"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/descriptor_database.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/util/json_util.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/sync_stream.h>

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "paddock/runtime/completion.h"
#include "reflection.pb.h"

namespace paddock::tools {
namespace {

namespace pb = google::protobuf;

// On the wire every kind of method is a stream: sends one request, and reads
// into `response` until the server ends the call.
absl::Status Exchange(grpc::Channel& channel, const std::string& path,
                      const JsonCall& call, const pb::Message& request,
                      pb::Message& response,
                      const std::function<void()>& on_response) {
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + call.timeout));
  for (const auto& [key, value] : call.metadata)
    context.AddMetadata(key, value);
  const grpc::internal::RpcMethod method(
      path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING);
  const std::unique_ptr<grpc::ClientReaderWriter<pb::Message, pb::Message>>
      stream(grpc::internal::ClientReaderWriterFactory<
             pb::Message, pb::Message>::Create(&channel, method, &context));
  stream->WriteLast(request, {});
  while (stream->Read(&response)) on_response();
  absl::Status status = runtime::FromGrpc(stream->Finish());
  if (absl::IsUnimplemented(status) && status.message().empty())
    return absl::UnimplementedError(
        absl::StrCat("the server does not serve ", path));
  return status;
}

// The descriptors of a server, fetched as they are needed.
class RemoteSchema final : public pb::DescriptorDatabase {
 public:
  RemoteSchema(grpc::Channel& channel, const JsonCall& call)
      : channel_(channel), call_(call) {}

  const absl::Status& status() const { return status_; }

  bool FindFileByName(const std::string& name,
                      pb::FileDescriptorProto* file) override {
    reflection::Request request;
    request.set_file_by_filename(name);
    return files_.FindFileByName(name, file) ||
           (Fetch(request) && files_.FindFileByName(name, file));
  }

  bool FindFileContainingSymbol(const std::string& symbol,
                                pb::FileDescriptorProto* file) override {
    reflection::Request request;
    request.set_file_containing_symbol(symbol);
    return Fetch(request) && files_.FindFileContainingSymbol(symbol, file);
  }

  bool FindFileContainingExtension(const std::string& /*type*/, int /*number*/,
                                   pb::FileDescriptorProto* /*file*/) override {
    return false;
  }

  std::vector<std::string> ListServices() {
    reflection::Request request;
    request.set_list_services("*");
    const reflection::Response response = Ask(request);
    std::vector<std::string> names;
    for (const auto& service : response.services().service())
      names.push_back(service.name());
    return names;
  }

 private:
  reflection::Response Ask(const reflection::Request& request) {
    reflection::Response response;
    if (status_.ok())
      status_ = Exchange(
          channel_,
          "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
          call_, request, response, [] {});
    return response;
  }

  bool Fetch(const reflection::Request& request) {
    const reflection::Response response = Ask(request);
    for (const std::string& bytes : response.files().file_descriptor_proto()) {
      pb::FileDescriptorProto file;
      if (file.ParseFromString(bytes) && known_.insert(file.name()).second)
        files_.Add(file);
    }
    return response.has_files();
  }

  grpc::Channel& channel_;
  const JsonCall& call_;
  absl::Status status_;
  std::set<std::string> known_;
  pb::SimpleDescriptorDatabase files_;
};

absl::StatusOr<const pb::MethodDescriptor*> FindMethod(
    RemoteSchema& schema, const pb::DescriptorPool& pool,
    absl::string_view name) {
  name = absl::StripPrefix(name, "/");
  const size_t cut = name.find_last_of("/.");
  if (cut == absl::string_view::npos) {
    return absl::InvalidArgumentError(absl::StrCat(
        "bad method \"", name, "\": expected package.Service/Method"));
  }
  const pb::ServiceDescriptor* service =
      pool.FindServiceByName(std::string(name.substr(0, cut)));
  if (!schema.status().ok()) return schema.status();
  if (service == nullptr) {
    return absl::NotFoundError(
        absl::StrCat("the server has no service ", name.substr(0, cut),
                     "; it has ", absl::StrJoin(schema.ListServices(), ", ")));
  }
  if (const pb::MethodDescriptor* method =
          service->FindMethodByName(std::string(name.substr(cut + 1))))
    return method;
  std::vector<std::string> methods(service->method_count());
  for (int i = 0; i < service->method_count(); ++i)
    methods[i] = service->method(i)->name();
  return absl::NotFoundError(absl::StrCat(
      service->full_name(), " has no method ", name.substr(cut + 1),
      "; it has ", absl::StrJoin(methods, ", ")));
}

// gRPC aborts the process on a header that breaks these rules.
absl::Status ValidateMetadata(const runtime::Metadata& metadata) {
  for (const auto& [key, value] : metadata) {
    const bool good_key =
        !key.empty() &&
        key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") ==
            std::string::npos;
    const bool good_value =
        absl::EndsWith(key, "-bin") ||
        std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; });
    if (!good_key || !good_value) {
      return absl::InvalidArgumentError(
          absl::StrCat("bad header \"", key,
                       "\": a name has letters, digits and -_. and a value "
                       "printable ASCII"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CallWithJson(
    const std::shared_ptr<grpc::Channel>& channel, const JsonCall& call,
    const std::function<void(const std::string&)>& on_response) {
  if (absl::Status valid = ValidateMetadata(call.metadata); !valid.ok())
    return valid;
  RemoteSchema schema(*channel, call);
  const pb::DescriptorPool pool(&schema);
  const absl::StatusOr<const pb::MethodDescriptor*> found =
      FindMethod(schema, pool, call.method);
  if (!found.ok()) return found.status();
  const pb::MethodDescriptor& method = **found;

  pb::DynamicMessageFactory factory;
  const std::unique_ptr<pb::Message> request(
      factory.GetPrototype(method.input_type())->New());
  const std::unique_ptr<pb::Message> response(
      factory.GetPrototype(method.output_type())->New());
  if (const auto parsed =
          pb::util::JsonStringToMessage(call.request, request.get());
      !parsed.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the JSON is not a ", method.input_type()->full_name(),
                     ": ", parsed.message().ToString()));
  }
  absl::Status printed;
  absl::Status status = Exchange(
      *channel,
      absl::StrCat("/", method.service()->full_name(), "/", method.name()),
      call, *request, *response, [&] {
        pb::util::JsonPrintOptions options;
        options.always_print_primitive_fields = true;
        std::string json;
        const auto converted =
            pb::util::MessageToJsonString(*response, &json, options);
        if (converted.ok()) return on_response(json);
        printed =
            absl::InternalError(absl::StrCat("cannot show a response as JSON: ",
                                             converted.message().ToString()));
      });
  status.Update(printed);
  return status;
}

}  // namespace paddock::tools
