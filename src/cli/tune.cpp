#include <algorithm>

#include "backend/choice.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/page_output.h"
#include "cli/tune_json.h"
#include "cli/usage.h"
#include "syntax/amounts.h"
#include "syntax/pasted_words.h"
#include "syntax/slurm_options.h"
#include "syntax/table.h"
#include "syntax/terminal.h"
#include "tune/preparation.h"
#include "tune/session.h"
#include "tune/verdict.h"
#include "tune/views.h"

namespace gpuq::cli {
namespace {

constexpr Usage tune_usage{
    .synopsis =
        "tune [OPTION...] [--] COMMAND...\n       gpuq tune --list\n"
        "       gpuq tune --show [OPTION...] [NUMBER]",
    .about =
        "Times your own GROMACS, Amber, LAMMPS or NAMD run in short jobs: on CPUs, on one card or several,\n"
        "with each of the program's choices, and as several runs at once. It gives the script for the\n"
        "fastest single run, and the one for the most sampling. Your files are only read.",
    .examples =
        "gpuq tune -- gmx mdrun -deffnm md\n"
        "gpuq tune --budget 30m --queue gpu -- pmemd.cuda -O -i md.in -p prmtop -c inpcrd\n"
        "gpuq tune --show --html tuning.html\n"
        "gpuq submit --tuned=sampling -- gmx mdrun -deffnm md",
};

struct TuningView {
  bool json = false;
  bool bsub = false;
  std::optional<Path> page{};
  std::optional<tune::Goal> script{};
};

struct TuningOrder {
  tune::Wishes wishes{};
  tune::SessionRules rules{.began = os::SteadyClock::now()};
  bool dry_run = false;
};

Seconds parse_span(const std::string& value) {
  const auto span = parse_duration(value);
  if (span == Seconds(0)) fail("give a time above zero, such as 30s or 10m");
  return span;
}

Options measuring_options(TuningOrder& order) {
  auto& wishes = order.wishes;
  auto& venue = wishes.venue;
  return {
      {"budget", 'b', "DURATION", "end within this time (default: 10m)",
       [&](const std::string& value) { wishes.budget = parse_span(value); }},
      {"wait", 0, "DURATION", "allow this much waiting in a busy queue, on top of the budget",
       [&](const std::string& value) { order.rules.free_waiting = parse_duration(value); }},
      {"length", 0, "DURATION", "how long each benchmark is timed (default: to suit the budget)",
       [&](const std::string& value) { wishes.length = parse_span(value); }},
      {"tries", 0, "N", "the most benchmarks of one option (default: 5)",
       [&](const std::string& value) { order.rules.most_repeats = parse_count(value, 1); }},
      {"gpus", 'g', "N", "use at most N GPUs",
       [&](const std::string& value) { wishes.most_gpus = parse_count(value, 0); }},
      {"cpus", 'c', "N", "use at most N hardware threads",
       [&](const std::string& value) { wishes.most_cpus = parse_count(value, 1); }},
      {"gpu-type", 0, "TYPE", "which cards, where they differ (default: the commonest)",
       [&](const std::string& value) { venue.gpu_type = value; }},
      {"memory", 'm', "SIZE", "memory for each job",
       [&](const std::string& value) {
         if (const auto size = parse_size(value); size > 0) venue.memory = size;
       }},
      {"queue", 'q', "NAME", "the queue, or Slurm's partition",
       [&](const std::string& value) { venue.queue = value; }},
      {"slurm", 0, "OPTION", "on a cluster, an option for sbatch: --slurm=--account=lab",
       [&](const std::string& value) { venue.slurm_options.push_back(parse_slurm_option(value)); }},
      flag("dry-run", 0, "list the options that could be tried, and submit nothing", order.dry_run),
  };
}

Options viewing_options(TuningView& view) {
  return {
      {"script", 0, "GOAL", "print only the script for fastest or sampling",
       [&](const std::string& value) { view.script = tune::parse_goal(value); }},
      flag("bsub", 0, "write #BSUB lines instead of #SBATCH lines", view.bsub),
      html_option(view.page),
      json_flag(view.json),
  };
}

// Makes each option leave its name in `given`.
Options noting_use(Options options, std::optional<std::string_view>& given) {
  for (auto& option : options) {
    option.apply = [&given, name = option.name, apply = option.apply](const std::string& value) {
      given = name;
      apply(value);
    };
  }
  return options;
}

void show_tuning(const tune::Tuning& tuning, const TuningView& view) {
  const auto directives = view.bsub ? tune::Directives::Lsf : tune::Directives::Slurm;
  if (view.json) {
    print_json(tuning_json(tuning));
  } else if (view.script) {
    const auto answer = judge(tuning).answer(*view.script);
    if (!answer) fail("tuning {0} found no answer; `gpuq tune --show {0}` says why", tuning.id);
    const auto& candidate = tuning.candidates[answer->candidate];
    tell_all("gpuq", "notice", replica_cautions(tuning, candidate));
    fmt::print("{}", advised_script(tuning, candidate, directives));
  } else if (view.page != "-") {
    fmt::print("{}", tuning_text(tuning, directives));
  }
  if (view.page) write_page(*view.page, tuning_page(tuning, directives));
}

int list_tunings(bool json) {
  const auto tunings = tune::Archive::from_environment().all();
  auto all = Json::array();
  if (json) {
    std::ranges::transform(tunings, std::back_inserter(all), tuning_json);
    print_json(all);
  } else {
    fmt::print("{}", list_text(tunings));
  }
  return 0;
}

tune::Tuning kept_tuning(const Words& operands) {
  const auto archive = tune::Archive::from_environment();
  if (operands.size() > 1) fail_usage(tune_usage, "--show takes one number, after any options");
  if (!operands.empty()) return archive.read(parse_count(operands[0], 1));
  auto tunings = archive.all();
  if (tunings.empty()) fail("no tuning is kept. `gpuq tune -- COMMAND` makes one.");
  return std::move(tunings.back());
}

void print_candidates(const tune::Tuning& tuning, bool json) {
  if (json) return print_json(tuning_json(tuning));
  std::vector<Row> rows;
  rows.reserve(tuning.candidates.size());
  for (const auto& candidate : tuning.candidates)
    rows.push_back({label_of(candidate), shell_join(candidate.variant.launch_arguments())});
  fmt::print("{}", format_table({"OPTION", "GPUQ LAUNCH"}, rows));
  tell_all("gpuq", "notice", tuning.notes);
}

int run_tuning(const Words& command, TuningOrder order, const TuningView& view) {
  if (auto& passed = order.wishes.venue.slurm_options; !passed.empty() && !uses_slurm()) {
    tell("gpuq", "notice", "the options for Slurm have no effect: the benchmarks run on this machine");
    passed.clear();
  }
  const auto benchmark = tune::study_command(command);
  const auto backend = open_backend();
  auto [tuning, time_limit] = prepare_tuning(*backend, command, benchmark, order.wishes);
  if (order.dry_run) {
    print_candidates(tuning, view.json);
    return 0;
  }
  const auto archive = tune::Archive::from_environment();
  archive.remove_old_trials();
  order.rules.time_limit = time_limit;
  const auto signal = run_session(*backend, benchmark, order.rules, archive, tuning);
  show_tuning(tuning, view);
  if (signal) return 128 + *signal;
  if (judge(tuning).sampling) return 0;
  std::fflush(stdout);
  fail("no benchmark gave a speed that counts, so there is no advice");
}

}  // namespace

int tune_command(const Words& words) {
  TuningOrder order;
  TuningView view;
  bool list = false;
  bool show = false;
  std::optional<std::string_view> measuring;
  auto options = noting_use(measuring_options(order), measuring);
  options.push_back(flag("list", 0, "list the tunings that are kept", list));
  options.push_back(flag("show", 0, "show a kept tuning again (default: the latest)", show));
  std::ranges::move(viewing_options(view), std::back_inserter(options));
  auto operands = parse_arguments(tune_usage, options, restore_options(options, words), Operands::EndOptions);
  // Where no command follows, options may come after the number too.
  if (show) operands = parse_arguments(tune_usage, options, operands);

  if ((list || show) && measuring) fail("--{} is for a new tuning, not for one that is kept", *measuring);
  if (static_cast<int>(view.json) + static_cast<int>(view.script.has_value()) +
          static_cast<int>(view.page.has_value()) >
      1)
    fail("give one of --json, --script and --html. `gpuq tune --show` gives the others afterwards.");
  if ((list || order.dry_run) && (view.page || view.script || view.bsub || show))
    fail("--{} gives a table, or --json, and nothing else", list ? "list" : "dry-run");
  if (list && !operands.empty()) fail_usage(tune_usage, "--list takes no command");
  if (list) return list_tunings(view.json);
  if (show) {
    show_tuning(kept_tuning(operands), view);
    return 0;
  }
  if (operands.empty()) fail_usage(tune_usage, "name the command to tune");
  return run_tuning(operands, order, view);
}

}  // namespace gpuq::cli
