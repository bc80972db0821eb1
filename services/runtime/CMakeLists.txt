paddock_protos(reflection_proto MESSAGES_ONLY ROOT "${CMAKE_CURRENT_SOURCE_DIR}/src" FILES reflection.proto)

paddock_library(runtime
  SOURCES src/caller.cc src/exchange.cc src/logging.cc src/server.cc src/stop_signal.cc
  PUBLIC paddock::config paddock::reflection_proto paddock::resolver protobuf::libprotobuf spdlog::spdlog
  PRIVATE paddock::health_proto ${GRPC_REFLECTION_LIBRARY})

add_library(paddock_tuning OBJECT src/tuning.cc)
add_library(paddock::tuning ALIAS paddock_tuning)
paddock_configure(paddock_tuning)
target_link_libraries(paddock_tuning PUBLIC absl::synchronization)
# gRPC frees on one thread what it allocates on another, which jemalloc does
# better. A sanitizer needs its own allocator.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_library(JEMALLOC_LIBRARY jemalloc REQUIRED)
  target_link_libraries(paddock_tuning PUBLIC ${JEMALLOC_LIBRARY})
  target_link_options(paddock_tuning INTERFACE "LINKER:-u,mallocx")
endif()
