# Builds Breakaway's C library with Cargo, and gives two targets:
# Breakaway::breakaway (static) and Breakaway::shared. docs/c.md tells how to use them.
cmake_minimum_required(VERSION 3.21)
project(Breakaway VERSION 0.1.0 LANGUAGES C)

include(GNUInstallDirs)

find_program(BREAKAWAY_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" REQUIRED)
set(BREAKAWAY_CARGO_PROFILE release CACHE STRING "Cargo's profile, whatever the game's build type: release or dev")
set(BREAKAWAY_CARGO_TARGET "" CACHE STRING "Rust's target triple, if it is not this machine's")
set(BREAKAWAY_CARGO_TARGET_DIR "$ENV{CARGO_TARGET_DIR}" CACHE STRING "Where Cargo builds; by default in the build folder")
option(BREAKAWAY_INSTALL "Install the libraries, the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})

set(target_dir "${CMAKE_CURRENT_BINARY_DIR}/cargo")
if(BREAKAWAY_CARGO_TARGET_DIR)
  # As in Cargo, a relative path starts from where the command was typed, if the shell tells us.
  set(typed_in "${CMAKE_BINARY_DIR}")
  if(IS_ABSOLUTE "$ENV{PWD}")
    set(typed_in "$ENV{PWD}")
  endif()
  get_filename_component(target_dir "${BREAKAWAY_CARGO_TARGET_DIR}" ABSOLUTE BASE_DIR "${typed_in}")
  set_property(CACHE BREAKAWAY_CARGO_TARGET_DIR PROPERTY VALUE "${target_dir}")
endif()

set(cargo_build "${BREAKAWAY_CARGO}" build --locked -p breakaway_c
  --manifest-path "${CMAKE_CURRENT_SOURCE_DIR}/Cargo.toml"
  --profile "${BREAKAWAY_CARGO_PROFILE}" --target-dir "${target_dir}")
if(BREAKAWAY_CARGO_TARGET)
  list(APPEND cargo_build --target "${BREAKAWAY_CARGO_TARGET}")
  string(APPEND target_dir "/${BREAKAWAY_CARGO_TARGET}")
endif()
string(REGEX REPLACE "^dev$" "debug" profile_dir "${BREAKAWAY_CARGO_PROFILE}")
set(built "${target_dir}/${profile_dir}")

include(cmake/BreakawayTargets.cmake)
breakaway_import_targets("${CMAKE_CURRENT_SOURCE_DIR}/include" "${built}" "${built}" GLOBAL)

# It runs in every build: only Cargo knows whether the library is current.
add_custom_target(breakaway_cargo ALL
  COMMAND ${cargo_build} --lib
  BYPRODUCTS ${BREAKAWAY_LINKED_FILES}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
set_target_properties(breakaway_cargo PROPERTIES CARGO_BUILD "${cargo_build}" CARGO_OUTPUT_DIR "${built}")
add_dependencies(Breakaway::breakaway breakaway_cargo)
add_dependencies(Breakaway::shared breakaway_cargo)

if(BREAKAWAY_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Breakaway")
  configure_package_config_file(cmake/BreakawayConfig.cmake.in BreakawayConfig.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR)
  write_basic_package_version_file(BreakawayConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  install(FILES cmake/BreakawayTargets.cmake
    "${CMAKE_CURRENT_BINARY_DIR}/BreakawayConfig.cmake"
    "${CMAKE_CURRENT_BINARY_DIR}/BreakawayConfigVersion.cmake"
    DESTINATION "${package_dir}")
  install(FILES include/breakaway.h include/breakaway.hpp include/breakaway_types.hpp TYPE INCLUDE)
  install(FILES ${BREAKAWAY_LINKED_FILES} TYPE LIB)
  if(WIN32)
    install(PROGRAMS "${built}/breakaway_c.dll" TYPE BIN)
  endif()
endif()
