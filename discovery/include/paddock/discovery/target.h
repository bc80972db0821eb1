#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "paddock/zk/options.h"

namespace paddock::discovery {

enum class Balancing : uint8_t { kRoundRobin, kHash };

// What a zk: target asks for:
//
//   zk://HOST:PORT[,...][/chroot]/SERVICE[?NAME=VALUE&...]
//
//   version=V          only instances of this version
//   lb=round_robin     the default
//   lb=hash            equal values of one metadata key go to one instance
//   hash_key=KEY       that key
//   session_timeout=4s, connect_timeout=5s
struct Target {
  zk::ClientOptions zk;
  std::string service;
  std::string version;
  Balancing balancing = Balancing::kRoundRobin;
  std::string hash_key;

  // A text that ParseTarget reads back the same.
  std::string ToString() const;
};

// `defaults` gives the hosts for "zk:///SERVICE", and the timeouts.
absl::StatusOr<Target> ParseTarget(absl::string_view text,
                                   const zk::ClientOptions& defaults);

// The defaults, changed by PADDOCK_ZK, PADDOCK_SESSION_TIMEOUT and
// PADDOCK_CONNECT_TIMEOUT.
absl::StatusOr<zk::ClientOptions> OptionsFromEnvironment();

}  // namespace paddock::discovery
