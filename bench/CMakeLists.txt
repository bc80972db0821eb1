paddock_program(paddock_bench SOURCES main.cc workloads.cc LINK paddock::tools paddock::tuning)
paddock_program(cycles SOURCES cycles.cc LINK paddock::lock paddock::queue)
add_dependencies(paddock_bench cycles paddock)
# /var/tmp is on a disk, where /tmp may be in memory, and PostgreSQL's user can reach it.
target_compile_definitions(paddock_bench PRIVATE
  PADDOCK_PROGRAM="$<TARGET_FILE:paddock>"
  CYCLES_PROGRAM="$<TARGET_FILE:cycles>"
  DATA_DIRECTORY="/var/tmp"
  BENCH_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
  CURATOR_CLASS_PATH="/usr/share/java/curator-recipes.jar:/usr/share/java/slf4j-nop.jar")
