add_subdirectory(runtime)
add_subdirectory(greeter)
add_subdirectory(inventory)
add_subdirectory(gateway)
