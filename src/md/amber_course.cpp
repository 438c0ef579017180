#include "md/amber_course.h"

#include <algorithm>
#include <numeric>

#include "md/amber_cutting.h"
#include "md/command.h"
#include "md/stamp.h"
#include "os/environment.h"
#include "os/error.h"
#include "syntax/pasted.h"

namespace gpuq::md::amber {
namespace {

constexpr std::int64_t most_amber_steps = 2'147'483'647;

std::int64_t count_setting(const Namelist& list, std::string_view name, std::int64_t otherwise = 0) {
  const auto value = list.whole(name).value_or(otherwise);
  if (value < -most_amber_steps || value > most_amber_steps)
    fail("{}, line {}: {} is more than Amber can count.", list.source, list.find(name)->line, name);
  return value;
}

bool is_one_piece_anyway(const Input& input) {
  return input.control().whole("imin") == 1 || input.control().whole("nstlim") == 0;
}

std::vector<Series> outputs_of(const Words& command, const Input& input, const System& system) {
  const auto& control = input.control();
  const auto printed = count_setting(control, "ntwprt");
  const auto frame_lines = (3 * (printed > 0 ? printed : system.atoms) + 9) / 10;
  const std::int64_t energy_lines = control.whole("csurften") > 0 ? 11 : 10;
  std::vector<Series> outputs{
      {file_for(command, "-x"), count_setting(control, "ntwx"), 1, frame_lines + (system.periodic ? 1 : 0)},
      {file_for(command, "-v"), count_setting(control, "ntwv"), 1, frame_lines},
      {file_for(command, "-frc"), count_setting(control, "ntwf"), 1, frame_lines},
      {file_for(command, "-e"), count_setting(control, "ntwe"), energy_lines, energy_lines}};
  const auto dump = control.whole("nmropt") > 0 ? input.redirection("dumpave") : std::nullopt;
  for (const auto& list : input.namelists()) {
    if (!dump || list.name != "wt" || lower_case(list.text("type").value_or("")) != "dumpfreq") continue;
    outputs.push_back({*dump, count_setting(list, "istep1"), 0, 1, true});
    break;
  }
  std::erase_if(outputs,
                [](const Series& each) { return each.interval <= 0 || each.file.starts_with("/dev/"); });
  return outputs;
}

// A script may well make its topology again in each segment, and the first line has the date.
// It may write its input again too, with `ig=$RANDOM`.
std::string inputs_digest(const Words& command, const Input& input, std::string_view topology,
                          const Path& folder) {
  auto digests = digest_of(unix_text(input.with({{"ig", "0"}}), "the input")) +
                 digest_of(topology.substr(topology.find('\n') + 1));
  if (input.control().whole("ntr") > 0)
    digests += digest_of(os::read_file(folder / file_for(command, "-ref")));
  if (const auto file = input.redirection("disang"); file && input.control().whole("nmropt") > 0)
    digests += digest_of(read_restraints(folder / *file));
  return digest_of(digests);
}

// The same seed would repeat the thermostat's noise in every segment. Adding to it would give a neighbouring
// replica's.
std::int64_t seed_from(const Namelist& control, std::int64_t step) {
  constexpr std::uint64_t seeds = 900'000'000;
  const auto given = control.whole("ig").value_or(-1);
  if (given < 0) return -1;
  return static_cast<std::int64_t>(
      1 + std::stoull(digest_of(fmt::format("{} {}", given, step)), nullptr, 16) % seeds);
}

std::string with_dump_file(std::string text, const std::string& old_name, const std::string& new_name) {
  for (const auto line : split(text, '\n')) {
    const auto equals = line.find('=');
    if (equals == std::string_view::npos || lower_case(trim(line.substr(0, equals))) != "dumpave") continue;
    const auto name = line.find(old_name, equals);
    if (name != std::string_view::npos)
      return text.replace(line.data() - text.data() + name, old_name.size(), new_name);
  }
  return text;
}

}  // namespace

void vet_command(const Words& command, const Path& folder) {
  for (const auto* flag : {"-groupfile", "-ng", "-rem"}) {
    if (has_flag(command, {flag}))
      fail(
          "Amber is started with {}: every replica would have to stop at the same step. "
          "Run independent ones as the tasks of an array, or submit without --continue.",
          flag);
  }
  if (has_flag(command, {"-A"}))
    fail("Amber is started with -A: gpuq gives each segment new files. Leave out -A.");
  const auto restart = file_for(command, "-r");
  if (restart.starts_with("/dev/")) fail("Amber is told to keep no restart file. Give one after -r.");
  for (const auto* flag : {"-c", "-ref"}) {
    if (weakly_canonical(folder / file_for(command, flag)) == weakly_canonical(folder / restart))
      fail(
          "Amber is started with {} after both {} and -r: "
          "the run would overwrite what it starts from. Give -r another name.",
          printable(restart), flag);
  }
}

std::optional<std::string> refusal_to_cut(const Input& input, const Path& folder) {
  const auto obstacle = is_one_piece_anyway(input) ? std::nullopt : obstacle_to_cutting(input, folder);
  if (!obstacle) return std::nullopt;
  return fmt::format(
      "Amber's input has {}. If this stage fits in one time limit, put {}=1 in front of its command, "
      "and it runs in one piece. Otherwise submit it without --continue.",
      *obstacle, uncut_variable);
}

Course plan_course(const Words& command, const Input& input, const Path& folder) {
  vet_command(command, folder);
  const auto& control = input.control();
  const auto topology = os::read_file(folder / file_for(command, "-p"));
  const auto atoms = atoms_in_topology(topology);
  if (atoms <= 0) fail("{} is not an Amber topology. Give one after -p.", printable(file_for(command, "-p")));
  Course course{.inputs = inputs_digest(command, input, topology, folder),
                .restart = file_for(command, "-r"),
                .log = file_for(command, "-o"),
                .system = {*atoms, is_periodic(control), control.whole("ibelly") > 0},
                .steps = std::max<std::int64_t>(count_setting(control, "nstlim", 1), 1),
                .keeps_restarts = count_setting(control, "ntwr") < 0};
  course.whole = is_one_piece_anyway(input) || os::variable(uncut_variable).value_or("0") != "0";
  if (course.whole) {
    if (course.log == "stdout" || course.log.starts_with("/dev/"))
      fail("only its log can show that this stage is finished. Give a file after -o.");
    return course;
  }
  if (const auto refusal = refusal_to_cut(input, folder)) throw Error(*refusal);
  course.outputs = outputs_of(command, input, course.system);
  course.stride = std::max<std::int64_t>(count_setting(control, "nrespa"), 1);
  for (const auto& series : course.outputs) {
    if (series.interval > course.steps) continue;
    course.stride = std::lcm(course.stride, series.interval);
    if (course.stride > course.steps)
      fail(
          "Amber is cut where all its outputs have a frame, and in {} they never do. Make ntwx, "
          "ntwv, ntwf, ntwe and DUMPFREQ multiples of each other.",
          control.source);
  }
  return course;
}

std::string starting_digest(const Course& course, const Input& input, const Words& command,
                            const Path& folder) {
  return digest_of(fmt::format("{} {} {} {}", course.inputs, course.whole,
                               input.control().whole("ig").value_or(-1),
                               digest_of(os::read_file(folder / file_for(command, "-c")))));
}

std::int64_t restart_interval(const Course& course, const Input& input, bool on_gpu) {
  const auto& control = input.control();
  const auto given = count_setting(control, "ntwr");
  if (given < 0) return -given;
  // Amber's own default is the last step alone, which no segment would reach. These take minutes at most
  // for a system of a usual size.
  const std::int64_t longest = on_gpu ? 50'000 : 2000;
  const auto wanted = given > 0 ? std::min(given, longest) : longest;
  // Where it costs nothing, printed rows and the removal of drift keep their rhythm too.
  auto unit = course.stride;
  for (const auto rhythm : {count_setting(control, "ntpr", 50), count_setting(control, "nscm", 1000)}) {
    if (rhythm > 0 && std::lcm(unit, rhythm) <= wanted) unit = std::lcm(unit, rhythm);
  }
  return std::max(wanted / unit * unit, unit);
}

std::string input_of_part(const Course& course, const Input& input, int part, const Heading& heading,
                          std::int64_t interval) {
  Changes changes;
  if (!course.whole) changes.emplace_back("ntwr", std::to_string(-interval));
  if (part > 1) {
    changes.insert(changes.end(), {{"irest", "1"},
                                   {"ntx", "5"},
                                   {"nstlim", std::to_string(course.steps - heading.first_step)},
                                   {"ig", std::to_string(seed_from(input.control(), heading.first_step))}});
  }
  auto text = unix_text(input.with(changes), "the input");
  if (const auto dump = input.redirection("dumpave"))
    text = with_dump_file(std::move(text), *dump, name_in_part(*dump, part));
  return fmt::format("{}\n{}", heading_line(heading), text);
}

}  // namespace gpuq::md::amber
