// MD programs' command lines and inputs, and what they say of themselves.

#include <algorithm>

#include "fuzz/target.h"
#include "md/amber_course.h"
#include "md/gromacs_input.h"
#include "md/log_format.h"
#include "md/rehearsal.h"
#include "os/error.h"

namespace gpuq::fuzz {
namespace {

// A command line, and then the file `in`, which it may name.
md::Subject subject_in(std::string_view text) {
  md::Subject subject{.command = words_between(take_line(text), ' ')};
  put("in", text);
  for (const auto* name : {"data", "topol.tpr", "prmtop", "inpcrd"}) {
    if (!std::filesystem::exists(name)) put(name, "%FLAG POINTERS\n      22\n");
  }
  subject.engine = md::engine_of(subject.command, ".");
  if (subject.engine == nullptr) fail("it is no MD run");
  subject.build = md::guess_build(subject.engine, subject.command[0]);
  subject.build.gpu = true;
  // GROMACS's would be asked of gmx, so the text stands for its answer.
  if (subject.engine->name == "gromacs") {
    subject.build.version = "2022.5";
    subject.input = text;
  } else if (subject.engine->read_input != nullptr) {
    subject.input = subject.engine->read_input(subject);
  }
  return subject;
}

void launch_line(std::string_view text) {
  const auto subject = subject_in(text);
  md::log_names(subject.engine->name, subject.command);
  for (const int gpus : {0, 1, 4}) {
    const auto plan = md::plan_launch(subject, {.gpus = gpus, .p2p = true, .cpus = 16, .cores = 8});
    require(plan.processes >= 1 && !plan.command.empty(), "a plan runs something");
  }
}

void trial_input(std::string_view text) {
  const auto benchmark = md::study(subject_in(text), std::filesystem::current_path());
  md::variants_for(benchmark, {.gpus = 2, .p2p = true, .cpus = 16, .cores = 8});
  auto [command, files] = benchmark.rehearsal->stage(benchmark.subject.command, Seconds(10));
  md::take_flags(command, {"-var", "-v"});  // These are followed where the script uses them.
  require(std::none_of(command.begin() + 1, command.end(), md::leaves_folder), "a trial stays in its folder");
  for (const auto& [name, contents] : files) require(!md::leaves_folder(name), "its files lie there");
}

void amber_input(std::string_view text) {
  const auto command = subject_in(fmt::format("pmemd -i in -r out.rst\n{}", text)).command;
  const md::amber::Input input(std::string(text), "in");
  input.control().whole("nstlim");
  require_success("a changed input can be read", [&] {
    const md::amber::Input changed(input.with({{"nstlim", "77"}}), "in");
    require(changed.control().whole("nstlim") == 77, "a changed setting holds");
  });
  succeeds([&] { md::amber::refusal_to_cut(input, "."); });
  const auto course = md::amber::plan_course(command, input, ".");
  md::amber::input_of_part(course, input, 2, {.digest = "0"},
                           md::amber::restart_interval(course, input, true));
}

void programs_answer(std::string_view text) {
  for (const auto& engine : md::engines()) {
    md::Build build{.program = "program"};
    if (engine.read_build != nullptr) engine.read_build(text, build);
  }
  md::gromacs::limits_in(text);
  md::mpi_library_in(text);
  md::read_mpi_launcher("mpirun", text);
  md::ranks_of_launcher(words_between(text, ' '));
  md::amber::heading_in(text);
  md::amber::atoms_in_topology(text);
}

}  // namespace

Target md_input_target() {
  return {
      "md-input",
      {{"launch", launch_line}, {"trial", trial_input}, {"mdin", amber_input}, {"answer", programs_answer}}};
}

}  // namespace gpuq::fuzz
