paddock_library(runtime
  SOURCES src/caller.cc src/logging.cc src/server.cc src/stop_signal.cc
  PUBLIC paddock::resolver protobuf::libprotobuf spdlog::spdlog
  PRIVATE paddock::health_proto ${GRPC_REFLECTION_LIBRARY})
