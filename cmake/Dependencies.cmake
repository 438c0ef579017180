# Everything comes from the distribution. Archives are preferred to shared libraries, for start-up time.
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Threads REQUIRED)
find_library(SQLite3_LIBRARY NAMES libsqlite3.a sqlite3 REQUIRED)
find_package(SQLite3 REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(HWLOC_LIBRARY NAMES libhwloc.a hwloc REQUIRED)
find_library(UDEV_LIBRARY udev REQUIRED)

# toml++ and fmt are used from their headers alone: their shared libraries would bring in the shared libstdc++.
# Only a release's binary minds that, and with fmt's library every file compiles two seconds sooner.
set(GPUQ_FMT $<IF:$<CONFIG:Release>,fmt::fmt-header-only,fmt::fmt>)
get_target_property(TOML_INCLUDE_DIR tomlplusplus::tomlplusplus INTERFACE_INCLUDE_DIRECTORIES)

add_library(gpuq_dependencies INTERFACE)
target_include_directories(gpuq_dependencies SYSTEM INTERFACE
  ${HWLOC_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR} ${TOML_INCLUDE_DIR})
target_link_libraries(gpuq_dependencies INTERFACE
  nlohmann_json::nlohmann_json SQLite::SQLite3
  ${HWLOC_LIBRARY} ${UDEV_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
