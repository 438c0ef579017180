find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests spend their time waiting for processes, not computing, so they are built for a short compile. The flags are
# then the same as in the sanitizers' build, which finds the objects in the cache.
set(CMAKE_CXX_FLAGS_RELEASE "")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
gpuq_group_by_folder(test_support)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC GPUQ_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC gpuq_core fmt::fmt GTest::gmock GTest::gtest_main rapidcheck)

# One test program for each folder that holds *_test.cpp files.
file(GLOB folders LIST_DIRECTORIES true CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(sources)
    add_executable(${folder}_test ${sources})
    gpuq_group_by_folder(${folder}_test)
    target_link_libraries(${folder}_test PRIVATE test_support)
    add_dependencies(${folder}_test gpuq fake_nvml)
    gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
  endif()
endforeach()

# The fuzz targets' seeds and finds are replayed as a test.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp ${PROJECT_SOURCE_DIR}/bench/replay/trace.cpp)
set_target_properties(fuzz_test PROPERTIES SOURCES "${fuzz_sources}")
gpuq_group_by_folder(fuzz_test)
target_include_directories(fuzz_test PRIVATE ${PROJECT_SOURCE_DIR}/bench)

file(GLOB scenarios CONFIGURE_DEPENDS slurm/scenarios/*.txt)
add_test(NAME Slurm.GpuqAnswersAsRecorded
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm/compare --gpuq $<TARGET_FILE:gpuq> ${scenarios})
set_tests_properties(Slurm.GpuqAnswersAsRecorded PROPERTIES TIMEOUT 600)

add_test(NAME Bench.Peers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bench/peers $<TARGET_FILE:gpuq>)

# As with GPUQ_NEEDS_SLURM, these run only under `make test-cluster`.
function(add_test_on_slurm name)
  add_test(NAME OnSlurm.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/slurm
    COMMAND sh -c [[test -n "$GPUQ_TEST_SLURM" || exit 77 && exec "$@"]] sh ${ARGN} --gpuq $<TARGET_FILE:gpuq>)
  set_tests_properties(OnSlurm.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()
add_test_on_slurm(PairsAreNeverSplit ./cluster run -- ./linked-cards)
add_test_on_slurm(TranslationsAreAccepted ./cluster run -- ./translations)
add_test_on_slurm(GeneratedConfigurationKeepsCardsUsable ./generated-configuration)

# Stand-ins for NVIDIA's libraries, which tests put on LD_LIBRARY_PATH.
add_library(fake_nvml MODULE fake_nvml/fake_nvml.cpp)
add_library(fake_cuda MODULE fake_nvml/fake_cuda.cpp)
target_include_directories(fake_nvml PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda)
set_target_properties(fake_nvml fake_cuda PROPERTIES
  SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake_nvml)
add_dependencies(e2e_test fake_cuda cuda-witness)
add_dependencies(fence_test fake_cuda cuda-witness)
add_dependencies(mps_test fake_cuda cuda-witness)
add_dependencies(schedule_test gpuq-replay)

# Every process of the fault campaign loads this, so it is optimised, and needs no libstdc++.
add_library(shim MODULE faults/shim.cpp)
target_compile_options(shim PRIVATE -O2 -fno-exceptions -U_FORTIFY_SOURCE)
target_link_options(shim PRIVATE -static-libstdc++ -static-libgcc)
target_link_libraries(shim PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/faults)
# The sanitizers want to be loaded first, and to wrap the same calls.
if(NOT GPUQ_SANITIZE)
  add_test(NAME Faults.EveryKindBreaksNoPromise
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/faults/campaign ${CMAKE_BINARY_DIR} --faults 50)
  set_tests_properties(Faults.EveryKindBreaksNoPromise PROPERTIES TIMEOUT 600)
endif()

find_path(NVML_INCLUDE_DIR nvml.h PATHS /usr/local/cuda/include)
if(NVML_INCLUDE_DIR)
  target_include_directories(machine_test SYSTEM PRIVATE ${NVML_INCLUDE_DIR})
endif()
