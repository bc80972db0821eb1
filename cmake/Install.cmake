# cmake --install: the program, the libraries that need no gRPC, and the package
# config for find_package(paddock).

include(CMakePackageConfigHelpers)

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/paddock")
install(EXPORT paddock NAMESPACE paddock:: FILE paddockTargets.cmake DESTINATION "${package_directory}")
write_basic_package_version_file(paddockConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/paddockConfig.cmake "${PROJECT_BINARY_DIR}/paddockConfigVersion.cmake"
        DESTINATION "${package_directory}")
if(TARGET paddock)
  install(TARGETS paddock)
endif()
