#include <algorithm>

#include "md/asking.h"
#include "md/log_line.h"
#include "md/namd_script.h"
#include "md/rehearsal.h"
#include "os/error.h"
#include "syntax/amounts.h"

namespace gpuq::md {
namespace {

// Takes Charm++'s choices of threads and cards, and gives them.
Words take_namd_placement(Words& command) {
  const Flags with_value{"+p",     "++p",     "+ppn",    "++ppn",      "+devices",
                         "+pemap", "+commap", "+pmepes", "+pmedevice", "+devicesperreplica"};
  Words kept;
  Words taken;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const auto& word = command[at];
    const bool has_value = std::ranges::count(with_value, word) > 0 && at + 1 < command.size();
    const bool counts = word.starts_with("+p") && to_count(word.substr(word.starts_with("+ppn") ? 4 : 2));
    const bool places = has_value || counts || word == "+setcpuaffinity" || word == "+auto-provision";
    (places ? taken : kept).push_back(word);
    if (has_value) taken.push_back(command[++at]);
  }
  command = std::move(kept);
  return taken;
}

class NamdRehearsal : public Rehearsal {
 public:
  explicit NamdRehearsal(Benchmark& benchmark) : Rehearsal(benchmark.folder) {
    auto& command = benchmark.subject.command;
    if (has_flag(command, {"+replicas"}))
      fail("cannot tune NAMD with +replicas: that is several runs. Tune one of them.");
    note_replaced(benchmark, take_namd_placement(command));
    for (std::size_t at = 1; at < command.size(); ++at) {
      const auto word = lower_case(command[at]);
      if ((word == "--gpuresident" || word == "--cudasoaintegrate") && ++at < command.size()) {
        mode_is_given_ = true;
      } else if (word.starts_with('-') || word == "+stdout" || (!word.starts_with('+') && !file_.empty())) {
        fail("cannot tune NAMD with `{}` on its command line. Give one configuration file that holds it all.",
             printable(command.at(std::min(at, command.size() - 1))));
      } else if (!word.starts_with('+')) {
        file_ = command[at];
      }
    }
    if (file_.empty()) fail("name NAMD's configuration file");

    // NAMD works in the folder of its configuration.
    files_.count_from(Path(file_).parent_path());
    configuration_ = namd::rewrite_for_trial(Path(file_).filename(), files_);
    const auto& settings = configuration_.settings;
    mode_is_given_ =
        mode_is_given_ || settings.contains("gpuresident") || settings.contains("cudasoaintegrate");
    if (mode_is_given_)
      benchmark.notes.emplace_back(
          "Your choice of GPU-resident mode is kept. Leave it out to have both modes tried.");
    if (configuration_.runs > 1) benchmark.notes.emplace_back("Trials time the first `run`.");
    if (const auto structure = settings.find("structure"); structure != settings.end()) {
      const auto start = read_start_of(files_.path_of(structure->second)).value_or("");
      if (const auto end = start.find(" !NATOM"); end != std::string::npos)
        benchmark.atoms =
            whole_in(trim(std::string_view(start).substr(0, end).substr(start.rfind('\n', end) + 1)));
    }
  }

  Variants variants(const Subject& subject, const Seat& seat) const override {
    const auto name = program_name(subject.command);
    if (seat.gpus == 0 && subject.build.gpu == true)
      return {.why_none = fmt::format("this {} is built for GPUs, and does not start without one", name)};
    if (seat.gpus > 0 && subject.build.gpu == false)
      return {.why_none = fmt::format("{} is built without GPU support", name)};
    Variants all{.worth_trying = {{.command = subject.command}}};
    const bool is_version_3 = subject.build.version.starts_with('3') || is_build_of(subject.command, "namd3");
    // Several cards need peer-to-peer in that mode.
    if (seat.gpus > 0 && is_version_3 && !mode_is_given_ && (seat.gpus == 1 || seat.p2p != false)) {
      auto command = subject.command;
      command.insert(command.begin() + 1, {"--GPUresident", "on"});
      all.worth_trying.insert(all.worth_trying.begin(), {.label = "GPU-resident", .command = command});
    }
    return all;
  }

  Staging stage(const Words& command, std::chrono::milliseconds /*length*/) const override {
    Staging staging{.command = command, .files = configuration_.texts};
    std::replace(staging.command.begin() + 1, staging.command.end(), file_,
                 std::string(namd::first_trial_configuration));
    staging.files[namd::first_trial_configuration].insert(0, "outputTiming 100; ");
    return staging;
  }

 private:
  std::string file_;
  namd::TrialConfiguration configuration_;
  bool mode_is_given_ = false;
};

// "TIMING: 22000  CPU: 13.0673, 0.00723187/step  Wall: 13.0702, 0.0072334/step, ..."
Reading read_namd_trial(const Path& folder) {
  const auto screen = read_trial_file(folder / trial_screen);
  const auto log = last_run_in(screen);
  Reading reading{.result = facts_of({log})};
  const auto start = screen.rfind("TCL: Running for");
  if (start == std::string::npos || !log.time_step) return reading;
  std::vector<std::pair<double, double>> timings;  // Steps, and seconds.
  for (const auto text : split(std::string_view(screen).substr(start), '\n')) {
    const Line line{.text = text};
    const auto step = real_in(line.after("TIMING:"));
    const auto wall = real_in(line.after("Wall:"));
    if (step && wall && line.has("remaining")) timings.emplace_back(*step, *wall);
  }
  if (timings.size() < 2) return reading;
  // NAMD balances its load at first, so only the second half counts.
  const auto [first_step, first_wall] = timings[(timings.size() - 1) / 2];
  const auto [last_step, last_wall] = timings.back();
  if (last_wall > first_wall)
    reading.result.speed = (last_step - first_step) / (last_wall - first_wall) * *log.time_step * 86.4;
  reading.seconds = last_wall - timings.front().second;
  return reading;
}

}  // namespace

const TrialMethod namd_trial{
    .engine = "namd",
    .study = [](Benchmark& benchmark) -> std::shared_ptr<const Rehearsal> {
      return std::make_shared<NamdRehearsal>(benchmark);
    },
    .read = read_namd_trial,
    .stops_itself = false,
};

}  // namespace gpuq::md
