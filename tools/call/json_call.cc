#include "paddock/tools/json_call.h"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/descriptor_database.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/util/json_util.h>

#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "paddock/runtime/exchange.h"

namespace paddock::tools {
namespace {

namespace pb = google::protobuf;

// The descriptors of a server, fetched as they are needed.
class RemoteSchema final : public pb::DescriptorDatabase {
 public:
  explicit RemoteSchema(const runtime::Exchange& exchange)
      : exchange_(exchange) {}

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

  std::vector<std::string> ListServices() const {
    return exchange_.ListServices().value_or(std::vector<std::string>());
  }

 private:
  bool Fetch(const reflection::Request& request) {
    if (!status_.ok()) return false;
    const absl::StatusOr<reflection::Response> response =
        exchange_.Reflect(request);
    status_ = response.status();
    if (!response.ok()) return false;
    for (const std::string& bytes : response->files().file_descriptor_proto()) {
      pb::FileDescriptorProto file;
      if (file.ParseFromString(bytes) && known_.insert(file.name()).second)
        files_.Add(file);
    }
    return response->has_files();
  }

  const runtime::Exchange& exchange_;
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

}  // namespace

absl::Status CallWithJson(
    const std::shared_ptr<grpc::Channel>& channel, const JsonCall& call,
    const std::function<void(const std::string&)>& on_response) {
  const runtime::Exchange exchange{*channel, call.metadata, call.timeout};
  RemoteSchema schema(exchange);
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
  absl::Status status = exchange.Call(
      absl::StrCat("/", method.service()->full_name(), "/", method.name()),
      *request, *response, [&] {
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
