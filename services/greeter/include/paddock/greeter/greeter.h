#pragma once

#include <memory>

#include "paddock/config/setting.h"
#include "paddock/runtime/service.h"

namespace paddock::greeter {

inline constexpr char kServiceName[] = "greeter";
inline constexpr char kSayHello[] =
    "/paddock.greeter.v1.GreeterService/SayHello";

// What comes before the name: "Hello" until it is set.
config::Definition<std::string> Greeting();

std::shared_ptr<runtime::Service> MakeService();

}  // namespace paddock::greeter
