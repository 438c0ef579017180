// Replays a trace of jobs through the scheduler, beside simpler policies. See docs/scheduling.md.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "machine/description.h"
#include "replay/tables.h"
#include "replay/workload.h"
#include "schedule/pool.h"
#include "syntax/amounts.h"
#include "syntax/options.h"

namespace gpuq::replay {
namespace {

struct Wishes {
  std::string machine = "demo";
  Settings settings{};
  Shaping shaping{};
  std::optional<double> limit_factor{};
  int seeds = 1;
  std::vector<Contender> contenders{};
  bool wants_help = false;
};

double parse_per_cent(std::string_view text, int least) {
  if (text.ends_with('%')) text.remove_suffix(1);
  const auto value = to_integer(text);
  if (!value || *value < least || *value > 10'000)
    fail("expected a whole percentage from {} to 10000", least);
  return static_cast<double>(*value) / 100;
}

Contender contender_named(const std::string& name) {
  const auto found = std::ranges::find(contenders(), lower_case(name), &Contender::name);
  if (found == contenders().end()) fail("there is no policy '{}'; --help lists them", name);
  return *found;
}

Settings settings_in(const Path& file) {
  if (!std::filesystem::exists(file)) fail("there is no file {}", file.native());
  return read_settings(file);
}

Options options_for(Wishes& wishes) {
  using Value = const std::string&;
  return {
      {"machine", 0, "FILE", "a described machine (default: demo)",
       [&](Value file) { wishes.machine = file; }},
      {"config", 0, "FILE", "take links_wait, kill_wait and [reserve] from this gpuq.toml",
       [&](Value file) { wishes.settings = settings_in(file); }},
      {"cut", 0, "TIME", "end longer runs at this length",
       [&](Value time) { wishes.shaping.cut = parse_duration(time); }},
      {"load", 0, "PERCENT", "stretch arrivals until the jobs need this much of all GPU time",
       [&](Value share) { wishes.shaping.load = parse_per_cent(share, 1); }},
      flag("steady", 0, "shuffle the jobs, and let them arrive at a steady rate", wishes.shaping.is_steady),
      {"limits", 0, "PERCENT", "give each job a time limit: 200 is twice its run (default: none)",
       [&](Value share) { wishes.limit_factor = parse_per_cent(share, 100); }},
      {"seeds", 0, "N", "replay with the seeds 1 to N, and pool the results",
       [&](Value count) { wishes.seeds = parse_count(count, 1); }},
      {"policy", 0, "NAME", "replay only this policy; may be repeated",
       [&](Value name) { wishes.contenders.push_back(contender_named(name)); }},
      flag("help", 'h', "show this help", wishes.wants_help),
  };
}

void print_help(const Options& options) {
  fmt::print(
      "Usage: gpuq-replay [OPTION]... TRACE.csv\n\n"
      "The trace has the columns submit_s, duration_s and gpus, and may have cpus and mem_mb.\n\n"
      "{}\nPolicies:\n",
      describe_options(options));
  for (const auto& contender : contenders()) fmt::print("  {:14}{}\n", contender.name, contender.description);
}

void compare(const Path& file, const Wishes& wishes) {
  const auto trace = parse_trace(os::read_file(file, max_trace_size), file.native());
  const auto machine = read_description(wishes.machine);
  const auto& settings = wishes.settings;
  const Conditions conditions{
      machine, {settings.links_wait, settings.kill_wait, settings.reserve}, wishes.limit_factor};
  const auto workload = shape(trace, wishes.shaping, machine, 1);
  fmt::print(
      "{} on {}, {} and {} (simulated), {}.\n"
      "Arrivals stretched {:.2f} times; {} cut to the machine's size.\n\n",
      count_of(trace.size(), "job"), count_of(machine.gpus.size(), "GPU"),
      count_of(count_cpus(machine), "CPU"), format_size(machine.memory), count_of(wishes.seeds, "seed"),
      workload.stretch, count_of(workload.clamped, "request"));

  std::vector<Result> results;
  for (const auto& contender : wishes.contenders.empty() ? contenders() : wishes.contenders) {
    auto& score = results.emplace_back(Result{contender.name}).score;
    for (int seed = 1; seed <= wishes.seeds; ++seed)
      run(shape(trace, wishes.shaping, machine, seed).jobs, contender.make(machine, seed), conditions, score);
  }
  fmt::print("{}", tables(results, wishes.seeds));
}

}  // namespace
}  // namespace gpuq::replay

int main(int argc, char** argv) try {
  using namespace gpuq;
  replay::Wishes wishes;
  const auto options = replay::options_for(wishes);
  const auto operands = parse_options(options, {argv + 1, argv + argc}, Operands::Anywhere);
  if (wishes.wants_help) {
    replay::print_help(options);
    return 0;
  }
  if (operands.size() != 1) fail("name one trace; --help says more");
  replay::compare(operands.front(), wishes);
  return 0;
} catch (const std::exception& error) {
  std::fputs(("gpuq-replay: " + gpuq::printable(error.what()) + "\n").c_str(), stderr);
  return 1;
}
