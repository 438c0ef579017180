# The `fuzz` preset's one program: see docs/fuzzing.md. Instrumented code is slow to compile, so gpuq_core keeps only
# what holds a parser, and the linker drops whatever calls the rest. If it misses a function, add its file.
set(whole_folders os job syntax machine config md report report/html backend/slurm
  dialect dialect/lsf dialect/slurm dialect/sbatch_script)
set(single_files
  "backend/(backend|job_stream|ownership|protocol|submitter)" daemon/vetting mps/control schedule/card_match
  "dialect/lsf/query/(custom_listing|job_view|values)" "dialect/slurm/query/(invocation|layout|states)"
  "stages/(amber_preview|script_stages|stage_book)" step/pmi_server
  "supervisor/(attempt|believable|instructions|orders)" tune/archive)
list(JOIN whole_folders | whole_folders)
list(JOIN single_files | single_files)
list(FILTER core_sources INCLUDE REGEX "/src/((${whole_folders})/[^/]+|${single_files})\\.cpp$")
set_target_properties(gpuq_core PROPERTIES SOURCES "${core_sources}")

file(GLOB_RECURSE fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.cpp)
list(FILTER fuzz_sources EXCLUDE REGEX "_test\\.cpp$")
add_executable(gpuq-fuzz ${fuzz_sources})
gpuq_group_by_folder(gpuq-fuzz)
target_include_directories(gpuq-fuzz PRIVATE tests)
target_compile_definitions(gpuq-fuzz PRIVATE GPUQ_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The targets' own branches would only distract the fuzzer.
target_compile_options(gpuq-fuzz PRIVATE -fno-sanitize=fuzzer-no-link,undefined)
target_link_libraries(gpuq-fuzz PRIVATE gpuq_core ${GPUQ_FMT})
target_link_options(gpuq-fuzz PRIVATE -fsanitize=fuzzer "LINKER:--gc-sections,-z,start-stop-gc")
