# A project of its own that takes a lock. Copy it, and configure it with either
# -DCMAKE_PREFIX_PATH=<where Paddock is installed> or -DPADDOCK_GIT_URL=<URL>.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(PADDOCK_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(paddock GIT_REPOSITORY "${PADDOCK_GIT_URL}" GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(paddock)
else()
  find_package(paddock REQUIRED)
endif()

add_executable(consumer main.cc)
target_link_libraries(consumer PRIVATE paddock::lock)
