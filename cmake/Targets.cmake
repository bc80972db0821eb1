# How Paddock's libraries, programs and tests are declared.

function(paddock_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  # Options structs leave most fields to their defaults.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                         $<$<BOOL:${PADDOCK_WERROR}>:-Werror>)
endfunction()

# paddock_library(name [INSTALL] SOURCES ... PUBLIC ... PRIVATE ...) defines
# paddock::name.
function(paddock_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "INSTALL" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(paddock_${name} STATIC ${arg_SOURCES})
  add_library(paddock::${name} ALIAS paddock_${name})
  paddock_configure(paddock_${name})
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/include")
    target_include_directories(paddock_${name} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
  endif()
  target_link_libraries(paddock_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(paddock_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  elseif(arg_INSTALL)
    set_target_properties(paddock_${name} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS paddock_${name} EXPORT paddock INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
endfunction()

# paddock_program(name SOURCES ... LINK ...) builds bin/name.
function(paddock_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  paddock_configure(${name})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endfunction()

# paddock_test(name [GRPC] SOURCES ... LINK ... NEEDS programs...). The cases of
# one test share a ZooKeeper server, so CTest runs the program as a whole. GRPC
# marks those that TSan cannot judge, as Debian's gRPC is not instrumented.
function(paddock_test name)
  if(NOT PADDOCK_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "GRPC" "" "SOURCES;LINK;NEEDS")
  paddock_program(${name} SOURCES ${arg_SOURCES} LINK ${arg_LINK} paddock::harness GTest::gmock_main)
  # Tests spend their time waiting; optimising them only slows the build.
  target_compile_options(${name} PRIVATE -O0 -Wno-dangling-else)
  if(arg_NEEDS)
    add_dependencies(${name} ${arg_NEEDS})
  endif()
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
  if(NOT arg_GRPC)
    set_tests_properties(${name} PROPERTIES LABELS core)
    add_dependencies(core_tests ${name})
  endif()
endfunction()
