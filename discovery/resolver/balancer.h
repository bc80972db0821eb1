#pragma once

// clang-format off
#include <grpc/support/port_platform.h>
// clang-format on

#include "src/core/lib/config/core_configuration.h"

namespace paddock::discovery {

// The policy that a zk: channel uses unless its service config names another.
inline constexpr char kBalancerName[] = "paddock";

// Channel arguments from the resolver to the balancer.
inline constexpr char kHashKeyArg[] =
    "paddock.hash_key";  // Absent: round robin.
inline constexpr char kServiceArg[] = "paddock.service";

// An address attribute that changes whenever a server registers anew.
class RegistrationAttribute final
    : public grpc_core::ServerAddress::AttributeInterface {
 public:
  static constexpr char kKey[] = "paddock.registration";

  explicit RegistrationAttribute(int64_t seniority) : seniority_(seniority) {}

  int64_t seniority() const { return seniority_; }
  std::unique_ptr<AttributeInterface> Copy() const override {
    return std::make_unique<RegistrationAttribute>(seniority_);
  }
  int Cmp(const AttributeInterface* other) const override {
    return grpc_core::QsortCompare(
        seniority_,
        static_cast<const RegistrationAttribute*>(other)->seniority_);
  }
  std::string ToString() const override { return std::to_string(seniority_); }

 private:
  int64_t seniority_;
};

void RegisterBalancer(grpc_core::CoreConfiguration::Builder* builder);

}  // namespace paddock::discovery
