#pragma once

#include <memory>

#include "paddock/runtime/service.h"

namespace paddock::greeter {

inline constexpr char kServiceName[] = "greeter";
inline constexpr char kSayHello[] =
    "/paddock.greeter.v1.GreeterService/SayHello";

std::shared_ptr<runtime::Service> MakeService();

}  // namespace paddock::greeter
