paddock_program(paddock_bench SOURCES main.cc workloads.cc LINK paddock::tools paddock::tuning)
add_dependencies(paddock_bench paddock)
# /var/tmp is on a disk, where /tmp may be in memory, and PostgreSQL's user can reach it.
target_compile_definitions(paddock_bench PRIVATE
  PADDOCK_PROGRAM="$<TARGET_FILE:paddock>"
  DATA_DIRECTORY="/var/tmp"
  BENCH_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
  CURATOR_CLASS_PATH="/usr/share/java/curator-recipes.jar:/usr/share/java/slf4j-nop.jar")
