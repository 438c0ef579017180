#include "md/build.h"

#include "md/asking.h"

namespace gpuq::md {

Build inspect_build(const Engine* engine, const Path& program) {
  Build build{.program = program};
  if (is_compiled(program)) build.library = mpi_library_in(ask({"ldd", program}).value_or(""));
  if (build.library) build.mpi = true;
  if (engine == nullptr || engine->read_build == nullptr) return build;

  std::string answer;
  if (engine->question != nullptr) {
    Words command{program};
    for (const auto word : split(engine->question, ' ')) command.emplace_back(word);
    answer = ask(command).value_or("");
  }
  engine->read_build(answer, build);
  return build;
}

Build guess_build(const Engine* engine, const Path& program) {
  Build build{.program = program};
  if (engine != nullptr && engine->read_build != nullptr) engine->read_build("", build);
  return build;
}

std::vector<Path> installed_programs(const Engine& engine) {
  std::vector<Path> programs;
  for (const auto name : split(engine.programs, ' ')) {
    if (const auto program = locate(std::string(name))) programs.push_back(*program);
  }
  return programs;
}

}  // namespace gpuq::md
