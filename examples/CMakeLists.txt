paddock_program(ten_clients SOURCES ten_clients.cc LINK paddock::lock)
paddock_program(guarded_report SOURCES guarded_report.cc LINK paddock::lock)
paddock_program(greet SOURCES greet.cc LINK paddock::greeter_proto paddock::resolver)
paddock_program(consumer SOURCES consumer/main.cc LINK paddock::lock)

paddock_library(example_main SOURCES recipes/main.cc PUBLIC paddock::config paddock::lock paddock::queue)
add_custom_target(recipe_examples)
foreach(recipe barrier config counter election multi_lock periodic_job read_write_lock
               reentrant_mutex semaphore work_queue)
  paddock_program(${recipe}_example SOURCES recipes/${recipe}.cc LINK paddock::example_main)
  target_compile_options(${recipe}_example PRIVATE -O0)
  add_dependencies(recipe_examples ${recipe}_example)
endforeach()
