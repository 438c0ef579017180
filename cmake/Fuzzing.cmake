# The `fuzz` preset's one program: see docs/fuzzing.md. Instrumented code is slow to compile, so gpuq_core keeps only
# what holds a parser, and the linker drops whatever calls the rest. If it misses a function, add its file.
set(whole_folders os job syntax machine config md report report/html backend backend/slurm
  dialect dialect/lsf dialect/lsf/query dialect/slurm dialect/slurm/query dialect/sbatch_script)
set(single_files
  daemon/vetting doctor/logout "launch/(remote_lanes|slurm_span|terms)" mps/control "node/(inquiry|slurm_job)"
  schedule/card_match "stages/(amber_preview|script_stages|stage_book)" "step/(cores|pmi_server|site)"
  "store/(seal|tally)" "supervisor/(attempt|believable|instructions|orders|output_keeper)" tune/archive)
list(JOIN whole_folders | whole_folders)
list(JOIN single_files | single_files)
list(FILTER core_sources INCLUDE REGEX "/src/((${whole_folders})/[^/]+|${single_files})\\.cpp$")
set_target_properties(gpuq_core PROPERTIES SOURCES "${core_sources};bench/replay/trace.cpp")
set_source_files_properties(bench/replay/trace.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/bench)
# Clang and GCC, which built fmt's library, give different names to the function behind format_to_n.
set_source_files_properties(src/os/socket.cpp PROPERTIES COMPILE_DEFINITIONS FMT_HEADER_ONLY)

file(GLOB_RECURSE fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.cpp)
list(FILTER fuzz_sources EXCLUDE REGEX "_test\\.cpp$")
add_executable(gpuq-fuzz ${fuzz_sources})
gpuq_group_by_folder(gpuq-fuzz)
target_include_directories(gpuq-fuzz PRIVATE tests bench)
target_compile_definitions(gpuq-fuzz PRIVATE GPUQ_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The targets' own branches would only distract the fuzzer.
target_compile_options(gpuq-fuzz PRIVATE -fno-sanitize=fuzzer-no-link,undefined)
target_link_libraries(gpuq-fuzz PRIVATE gpuq_core ${GPUQ_FMT})
target_link_options(gpuq-fuzz PRIVATE -fsanitize=fuzzer "LINKER:--gc-sections,-z,start-stop-gc")
