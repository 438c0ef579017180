#include "step/farm.h"

#include <algorithm>
#include <set>

#include "cli/commands.h"
#include "cli/farm_results.h"
#include "cli/usage.h"
#include "config/instance.h"
#include "dialect/device_warning.h"
#include "dialect/interactive.h"
#include "launch/farm_mps.h"
#include "launch/foreign_site.h"
#include "launch/remote_lanes.h"
#include "machine/look.h"
#include "mps/cards.h"
#include "os/error.h"
#include "step/slurm_step.h"
#include "syntax/amounts.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

constexpr Usage farm_usage{
    .synopsis = "farm [OPTION...] FILE",
    .about =
        "Inside a job, runs the shell commands in FILE, one to a line, each on the next free card with its\n"
        "share of the cores. A FILE of - is standard input. It exits with the highest of their statuses.",
    .examples =
        "gpuq submit --gpus 4 gpuq farm --output logs replicas.txt\ngpuq farm --gpus 2 pairs.txt\n"
        "gpuq farm --per-gpu 4 small-systems.txt",
};

struct LaneSize {
  std::optional<std::size_t> gpus{};
  std::optional<std::size_t> cpus{};
  launch::Sharing sharing{};
};

std::size_t read_per_gpu(const std::string& value) {
  const int count = parse_count(value, 1);
  if (count > mps::most_clients) fail("a card can take at most {} commands at once", mps::most_clients);
  return count;
}

std::vector<ListedCommand> commands_to_farm(const std::string& file) {
  const auto source = file == "-" ? "standard input" : file;
  auto commands =
      read_command_list(os::read_file(file == "-" ? "/dev/stdin" : file, max_command_list_size), source);
  const auto stray = std::ranges::find_if(commands, [](const ListedCommand& command) {
    return line_that_picks_devices(command.text).has_value();
  });
  if (stray != commands.end())
    tell("gpuq", "warning", device_warning(fmt::format("line {} of {}", stray->line, source)));
  return commands;
}

std::vector<step::Lane> lanes_of(const Machine& machine, const step::Resources& pool, LaneSize size) {
  const auto gpus = size.gpus.value_or(pool.cards.empty() ? 0 : 1);
  if (gpus > 0 && size.cpus)
    fail("commands on GPUs share the job's cores evenly. Leave out --cpus, or add --gpus 0.");
  if (gpus == 0 && (size.sharing.per_gpu > 1 || size.sharing.without_mps))
    fail("--per-gpu and --no-mps are for commands on GPUs, and these have none. Ask the queue for a GPU.");
  const auto lanes =
      gpus > 0 ? step::card_lanes(machine, pool, gpus) : step::cpu_lanes(machine, pool, size.cpus);
  if (lanes.empty()) {
    fail("each command needs {}, and the job has {}. Ask the queue for more.",
         gpus > 0 ? count_of(gpus, "GPU") : count_of(size.cpus.value_or(1), "CPU"),
         gpus > 0 ? pool.cards.size() : pool.cpus.size());
  }
  return step::split_lanes(machine, lanes, size.sharing.per_gpu);
}

void add_other_nodes(step::Farm& farm, const launch::SlurmSpan& span, LaneSize size) {
  for (auto& lane : farm.lanes) lane.host = os::variable("SLURMD_NODENAME").value_or(os::host_name());
  Words options{"--list-lanes"};
  if (size.gpus) options.push_back(fmt::format("--gpus={}", *size.gpus));
  if (size.cpus) options.push_back(fmt::format("--cpus={}", *size.cpus));
  options.push_back(fmt::format("--per-gpu={}", size.sharing.per_gpu));
  if (size.sharing.without_mps) options.emplace_back("--no-mps");
  std::ranges::move(launch::remote_lanes(span, own_command("farm", options)), std::back_inserter(farm.lanes));
  launch::keep_mpi_to_one_node();
}

// Of this node's lanes. A run that waits for a CPU leaves its card idle.
void tell_of_crowding(const step::Farm& farm) {
  std::set<int> cpus;
  for (const auto& lane : farm.lanes) cpus.insert(lane.resources.cpus.begin(), lane.resources.cpus.end());
  const auto at_once = std::min(farm.lanes.size(), farm.commands.size());
  if (!farm.shares_cards || cpus.size() >= at_once) return;
  tell("gpuq", "notice",
       fmt::format("{} commands at a time have only {} between them. Ask for a core for each.", at_once,
                   count_of(cpus.size(), "CPU")));
}

void tell_of_waste(const step::Farm& farm, std::size_t cards, std::size_t per_gpu) {
  const auto each = farm.lanes.front().resources.cards.size();
  const auto busy = each * std::min(farm.lanes.size() / per_gpu, farm.commands.size());
  if (busy < cards) {
    tell("gpuq", "notice",
         fmt::format("these commands can use only {} of the job's {}. Ask for fewer next time.", busy,
                     count_of(cards, "GPU")));
  }
  std::set<std::string> told;
  for (const auto& lane : farm.lanes) {
    if (lane.link <= LinkClass::P2p || !told.insert(step::card_numbers(lane.resources.cards)).second)
      continue;
    tell("gpuq", "notice",
         fmt::format(
             "GPUs {} have no peer-to-peer link, so a run that spans them may be no faster than on one.",
             step::card_numbers(lane.resources.cards)));
  }
}

}  // namespace

int farm(const Words& words) {
  step::Farm farm;
  LaneSize size;
  Path results_file;
  bool list_lanes = false;
  const Options options{
      {"gpus", 'g', "N", "linked cards for each command (default: 1, in a job that has any)",
       [&](const std::string& value) { size.gpus = parse_count(value, 0); }},
      {"per-gpu", 0, "N", "run N commands at once on each card, through MPS",
       [&](const std::string& value) { size.sharing.per_gpu = read_per_gpu(value); }},
      flag("no-mps", 0, "let commands on one card take turns instead", size.sharing.without_mps),
      {"cpus", 'c', "N", "CPUs for each command that has no card (default: one core)",
       [&](const std::string& value) { size.cpus = parse_count(value, 1); }},
      {"output", 'o', "FOLDER", "write the Nth command's output to FOLDER/N.out",
       [&](const std::string& value) { farm.output_folder = value; }},
      {"results", 0, "FILE", "append a line of JSON as each command ends",
       [&](const std::string& value) { results_file = value; }},
      flag("halt", 0, "start no more commands once one has failed", farm.halt_on_failure),
      flag("list-lanes", 0, "print how this node would be shared out, for a farm on another", list_lanes),
  };
  const auto files = parse_arguments(farm_usage, options, words);
  if (files.size() != 1 && !list_lanes) fail_usage(farm_usage, "name one file of commands");
  if (!list_lanes) farm.commands = commands_to_farm(files[0]);

  step::defer_to_slurm_step();
  const auto seen = look_at_machine(Instance::from_environment().machine);
  const auto& machine = seen.machine;
  std::optional<launch::ForeignSite> foreign;
  auto site = step::Site::from_environment();
  if (!site) {
    const auto grant = launch::given_grant();
    if (!grant) {
      fail("a farm runs inside a job, on that job's cards. For example: gpuq submit --gpus 4 gpuq farm {}",
           shell_join(words));
    }
    site = foreign.emplace(*grant, machine).site();
  }
  farm.lanes = lanes_of(machine, site->pool, size);
  farm.shares_cards = size.sharing.per_gpu > 1;
  launch::check_sharing(size.sharing, farm.lanes, seen);
  if (list_lanes) {
    fmt::print("{}", launch::describe_lanes(farm.lanes, site->is_bound && !machine.simulated()));
    return 0;
  }
  tell_of_crowding(farm);
  // Each task of `srun gpuq farm` has a list of its own.
  const auto span = os::variable("SLURM_STEP_ID") ? std::nullopt : launch::slurm_span();
  if (span) add_other_nodes(farm, *span, size);
  tell_of_waste(farm, site->pool.cards.size() * (span ? span->hosts.size() : 1), size.sharing.per_gpu);
  std::error_code error;
  if (!farm.output_folder.empty()) std::filesystem::create_directories(farm.output_folder, error);
  if (error) fail("cannot make the folder {}: {}", farm.output_folder.native(), error.message());

  FarmResults results(farm, results_file);
  launch::FarmMps daemons(size.sharing, farm.lanes, seen, own_command("keep-mps", {}));
  farm.before_start = [&] { daemons.check(); };
  farm.on_start = [&](const step::FarmRun& run) { results.started(run); };
  farm.on_end = [&](const step::FarmRun& run) { results.ended(run); };
  const auto signal = step::run_farm(*site, farm);
  results.print_table();
  return signal ? 128 + *signal : results.highest_status();
}

}  // namespace gpuq::cli
