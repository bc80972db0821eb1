#include "paddock/discovery/instance.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "paddock/zk/path.h"

namespace paddock::discovery {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxRecordBytes = 64 << 10;

absl::Status BadRecord(absl::string_view fault) {
  return absl::InvalidArgumentError(
      absl::StrCat("bad instance record: ", fault));
}

// Throws what the JSON library throws.
absl::StatusOr<Instance> ReadInstance(const Json& record) {
  // Curator leaves "port" null for a server that speaks only TLS.
  const Json& port =
      record.at(record.at("port").is_null() ? "sslPort" : "port");
  const auto host = record.at("address").get<std::string>();
  if (!port.is_number_unsigned() || port == 0 || port > UINT16_MAX)
    return BadRecord("its port is not from 1 to 65535");
  Instance instance{.service = record.at("name").get<std::string>(),
                    .id = record.at("id").get<std::string>(),
                    .endpoint = {host, port.get<uint16_t>()},
                    .registered_at = absl::FromUnixMillis(
                        record.value("registrationTimeUTC", int64_t{0}))};
  if (const auto valid = zk::ParseEndpoint(instance.endpoint.ToString());
      !valid.ok())
    return BadRecord(valid.status().message());
  // As in Curator, a null reads as false.
  instance.enabled = !record.contains("enabled") || record["enabled"] == true;
  if (record.contains("paddock")) {
    instance.version = record["paddock"].value("version", "");
    instance.metadata = record["paddock"].value("metadata", instance.metadata);
  }
  return instance;
}

}  // namespace

absl::StatusOr<std::string> ServicePath(const std::string& service) {
  if (const absl::Status valid = zk::ValidateName(service); !valid.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("bad service name; ", valid.message()));
  }
  return zk::JoinPath(kRegistryRoot, service);
}

absl::StatusOr<std::string> EncodeRecord(const Instance& instance) {
  // Only a null payload suits every Java reader.
  Json record = {
      {"name", instance.service},
      {"id", instance.id},
      {"address", instance.endpoint.host},
      {"port", instance.endpoint.port},
      {"sslPort", nullptr},
      {"payload", nullptr},
      {"registrationTimeUTC", absl::ToUnixMillis(instance.registered_at)},
      {"serviceType", "DYNAMIC"},
      {"uriSpec", nullptr},
      {"paddock",
       {{"version", instance.version}, {"metadata", instance.metadata}}}};
  if (!instance.enabled) record["enabled"] = false;
  try {
    std::string text = record.dump();
    // Never publish what a reader would skip.
    if (absl::Status readable = DecodeRecord(text).status(); !readable.ok())
      return readable;
    return text;
  } catch (const Json::exception& error) {
    return BadRecord(error.what());
  }
}

absl::StatusOr<Instance> DecodeRecord(const std::string& record) {
  if (record.size() > kMaxRecordBytes)
    return BadRecord(
        absl::StrCat("it has more than ", kMaxRecordBytes, " bytes"));
  try {
    return ReadInstance(Json::parse(record));
  } catch (const Json::exception& error) {
    return BadRecord(error.what());
  }
}

}  // namespace paddock::discovery
