cmake_minimum_required(VERSION 3.25)
project(gpuq VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(GPUQ_TESTS "Build the tests" ON)
option(GPUQ_SANITIZE "Check gpuq's code with the address and undefined-behaviour sanitizers" OFF)

find_program(CCACHE ccache)
if(CCACHE)
  # With relative paths, build/ and build-sanitize/ share the tests' objects.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# Another compiler's new warning should not stop somebody who only wants to install gpuq.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  set(strict -Werror)
endif()
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow ${strict} -ffunction-sections -fdata-sections)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
include(cmake/Dependencies.cmake)

# A unity build compiles each folder as one unit, so that heavy library headers are read once a folder.
function(gpuq_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/main\\.cpp$")
add_library(gpuq_core STATIC ${core_sources})
gpuq_group_by_folder(gpuq_core)
target_include_directories(gpuq_core PUBLIC src)
target_compile_definitions(gpuq_core PUBLIC GPUQ_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpuq_core PUBLIC gpuq_dependencies PRIVATE ${GPUQ_FMT})

# With PMIx's headers, `srun` can start Open MPI programs. Its library is loaded only when one might run.
find_path(PMIX_INCLUDE_DIR pmix_server.h PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/pmix2/include)
if(PMIX_INCLUDE_DIR)
  set_source_files_properties(src/step/pmix_host.cpp PROPERTIES COMPILE_OPTIONS -idirafter${PMIX_INCLUDE_DIR})
endif()

add_executable(gpuq src/cli/main.cpp)
target_link_libraries(gpuq PRIVATE gpuq_core ${GPUQ_FMT})
# Every command and every job starts this binary, and loading libstdc++ would double its start-up time.
target_link_options(gpuq PRIVATE "$<$<CONFIG:Release>:-static-libstdc++;-static-libgcc;-Wl,--gc-sections>")
if(CMAKE_BUILD_TYPE STREQUAL Release)
  include(cmake/StartOrder.cmake)
endif()
set_target_properties(gpuq PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

# The tests' own code is left out, as it would double the build. So are the checks of globals, since relocating and
# registering them would take a tenth of a second at each of the tests' thousands of starts.
if(GPUQ_SANITIZE)
  set(sanitizers -g1 -fsanitize=address,undefined -fno-sanitize-recover=all --param=asan-globals=0)
  target_compile_options(gpuq_core PRIVATE ${sanitizers})
  target_compile_options(gpuq PRIVATE ${sanitizers})
  target_link_options(gpuq_core INTERFACE ${sanitizers} -no-pie)
endif()

# Other schedulers' commands have a folder of their own, so that they hide real ones only after `gpuq env`.
add_custom_command(TARGET gpuq POST_BUILD COMMAND gpuq install --quiet ${CMAKE_BINARY_DIR}/libexec/gpuq all)

# Runs traces of jobs through the scheduler: see docs/scheduling.md.
file(GLOB replay_sources CONFIGURE_DEPENDS bench/replay/*.cpp)
add_executable(gpuq-replay ${replay_sources})
gpuq_group_by_folder(gpuq-replay)
target_include_directories(gpuq-replay PRIVATE bench)
target_link_libraries(gpuq-replay PRIVATE gpuq_core ${GPUQ_FMT})

# The CUDA program of scripts/gpu-check. It is always built, since a GPU machine may have no compiler.
add_executable(cuda-witness scripts/cuda_witness.cpp)
target_link_libraries(cuda-witness PRIVATE ${CMAKE_DL_LIBS})
target_link_options(cuda-witness PRIVATE -static-libstdc++ -static-libgcc)

# What bench/scale fills its queue with.
add_executable(fill-store EXCLUDE_FROM_ALL bench/fill_store.cpp)
target_link_libraries(fill-store PRIVATE gpuq_core ${GPUQ_FMT})

add_subdirectory(packaging)

if(GPUQ_FUZZ)
  include(cmake/Fuzzing.cmake)
endif()

if(GPUQ_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
