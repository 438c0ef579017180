#include "md/trial.h"

#include <algorithm>

#include "md/rehearsal.h"
#include "md/trial_run.h"
#include "os/error.h"
#include "syntax/pasted.h"

namespace gpuq::md {
namespace {

const TrialMethod& method_for(const Subject& subject) {
  const auto* method = subject.engine == nullptr ? nullptr : trial_method(subject.engine->name);
  if (method != nullptr) return *method;
  if (subject.engine != nullptr) {
    fail(
        "cannot tune a run of {}: it is a program of your own, "
        "so gpuq can neither shorten it nor tell which files it writes",
        subject.engine->title);
  }
  fail(
      "cannot tune {}. Give the MD program's own command, with no script in front: gmx mdrun, pmemd, sander, "
      "lmp, namd2 or namd3.",
      printable(program_name(subject.command)));
}

void refuse_shell_and_pasted_words(const Words& command) {
  for (const auto& word : command) {
    if (is_among(word, {">", ">>", "2>", "&>", "2>&1", "|", "&", "&&", ";", ":"}))
      fail("`{}` is no argument of {}. Give one command alone.", word, printable(program_name(command)));
    if (!word.starts_with('-') && plain_punctuation(word).starts_with('-'))
      fail("'{}' starts with a typographic dash. Type it again.", printable(word));
  }
}

}  // namespace

Benchmark study(Subject subject, const Path& folder) {
  const auto& method = method_for(subject);
  refuse_shell_and_pasted_words(subject.command);
  Benchmark benchmark{.subject = std::move(subject), .folder = folder};
  auto& program = benchmark.subject.build.program;
  program = folder / program;
  note_replaced(benchmark, std::exchange(benchmark.subject.launcher, {}));
  if (os::variable("OMP_NUM_THREADS"))
    benchmark.notes.emplace_back("Trials ignore OMP_NUM_THREADS. Unset it for the real run too.");
  benchmark.rehearsal = method.study(benchmark);
  benchmark.fingerprint = benchmark.rehearsal->files().fingerprint();
  benchmark.inputs = benchmark.rehearsal->files().read();
  benchmark.outputs = benchmark.rehearsal->files().written();
  return benchmark;
}

Words Variant::launch_arguments() const {
  return ranks ? joined({fmt::format("--ranks={}", *ranks)}, command) : command;
}

Variants variants_for(const Benchmark& benchmark, const Seat& seat) {
  return benchmark.rehearsal->variants(benchmark.subject, seat);
}

Words prepare_trial(const Benchmark& benchmark, const Variant& variant, const Path& folder,
                    std::chrono::milliseconds length) {
  std::error_code missing;
  if (!std::filesystem::is_empty(folder, missing))
    fail("a trial needs an empty folder, not {}", folder.native());
  auto [command, files] = benchmark.rehearsal->stage(variant.command, length);
  benchmark.rehearsal->files().copy_to(folder);
  for (const auto& [name, text] : files) os::write_file(folder / name, text);

  if (command[0] == benchmark.subject.command[0]) command[0] = benchmark.subject.build.program;
  if (command[0].find('/') != std::string::npos) command[0] = benchmark.folder / command[0];
  write_orders(folder, {.engine = std::string(benchmark.subject.engine->name),
                        .launch = Variant{.command = command, .ranks = variant.ranks}.launch_arguments(),
                        .variables = variant.variables,
                        .length = length});
  return {"trial", folder};
}

}  // namespace gpuq::md
