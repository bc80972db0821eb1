paddock_protos(reflection_proto MESSAGES_ONLY ROOT "${CMAKE_CURRENT_SOURCE_DIR}/src" FILES reflection.proto)

paddock_library(runtime
  SOURCES src/caller.cc src/exchange.cc src/logging.cc src/server.cc src/stop_signal.cc
  PUBLIC paddock::reflection_proto paddock::resolver protobuf::libprotobuf spdlog::spdlog
  PRIVATE paddock::health_proto ${GRPC_REFLECTION_LIBRARY})
