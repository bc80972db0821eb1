#pragma once

#include <string>

namespace paddock::zk {

// A version 7 UUID. Later ids sort higher, which keeps an index of them cheap.
std::string UniqueId();

}  // namespace paddock::zk
