paddock_program(versus_curator SOURCES versus_curator.cc LINK paddock::tools)
add_dependencies(versus_curator paddock)
target_compile_definitions(versus_curator PRIVATE
  CURATOR_CLASS_PATH="/usr/share/java/curator-recipes.jar:/usr/share/java/slf4j-nop.jar"
  CURATOR_BENCH_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/CuratorMutexBench.java"
  DATA_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}"
  PADDOCK_PROGRAM="$<TARGET_FILE:paddock>")
