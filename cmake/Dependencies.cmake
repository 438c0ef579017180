# Everything comes from the distribution, or from conda-forge. Within a folder, archives are preferred to shared
# libraries, for start-up time.
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Threads REQUIRED)
find_library(SQLite3_LIBRARY NAMES libsqlite3.a sqlite3 NAMES_PER_DIR REQUIRED)
find_path(SQLite3_INCLUDE_DIR sqlite3.h REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(HWLOC_LIBRARY NAMES libhwloc.a hwloc NAMES_PER_DIR REQUIRED)
if(HWLOC_LIBRARY MATCHES "\\.a$")
  add_library(without_udev STATIC ${CMAKE_CURRENT_LIST_DIR}/without_udev.cpp)
  set(HWLOC_NEEDS without_udev)
endif()

# A compiler with a C library of its own must not see the rest of the system's headers.
if(NOT PROTOZERO_INCLUDE_DIR IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/include)
  file(CREATE_LINK ${PROTOZERO_INCLUDE_DIR}/protozero ${CMAKE_BINARY_DIR}/include/protozero SYMBOLIC)
  set(PROTOZERO_INCLUDE_DIR ${CMAKE_BINARY_DIR}/include)
endif()

# toml++ and fmt are used from their headers alone: their shared libraries would bring in the shared libstdc++.
# Only a release's binary minds that, and with fmt's library every file compiles two seconds sooner.
set(GPUQ_FMT $<IF:$<CONFIG:Release>,fmt::fmt-header-only,fmt::fmt>)
get_target_property(TOML_INCLUDE_DIR tomlplusplus::tomlplusplus INTERFACE_INCLUDE_DIRECTORIES)

add_library(gpuq_dependencies INTERFACE)
target_include_directories(gpuq_dependencies SYSTEM INTERFACE
  ${HWLOC_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR} ${SQLite3_INCLUDE_DIR} ${TOML_INCLUDE_DIR})
# Before glibc 2.34, openpty is in libutil.
target_link_libraries(gpuq_dependencies INTERFACE
  nlohmann_json::nlohmann_json ${SQLite3_LIBRARY}
  ${HWLOC_LIBRARY} ${HWLOC_NEEDS} Threads::Threads ${CMAKE_DL_LIBS} util)
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  # These releases have moved fmt::format and fmt::join out of the headers that fmt 9 has them in.
  target_compile_options(gpuq_dependencies INTERFACE "SHELL:-include fmt/ranges.h")
endif()
