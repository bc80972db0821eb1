paddock_library(discovery
  SOURCES src/instance.cc src/percent.cc src/registration.cc src/registry_watcher.cc
          src/routing.cc src/target.cc src/watcher.cc
  PUBLIC paddock::zk
  PRIVATE absl::str_format nlohmann_json::nlohmann_json PkgConfig::XXHASH)

paddock_library(resolver
  SOURCES resolver/address_feed.cc resolver/balancer.cc resolver/resolver.cc
  PUBLIC paddock::discovery PkgConfig::GRPC
  PRIVATE $<BUILD_INTERFACE:paddock_grpc_internals>)
target_link_options(paddock_resolver INTERFACE "LINKER:-u,PaddockRegisterZkResolver")

paddock_test(discovery_test
  SOURCES test/registry_test.cc test/rules_test.cc
  LINK paddock::discovery nlohmann_json::nlohmann_json)
