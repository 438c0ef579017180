#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "backend/choice.h"
#include "backend/slurm/commands.h"
#include "cli/catalogue.h"
#include "cli/commands.h"
#include "cli/install.h"
#include "cli/site_tools.h"
#include "cli/usage.h"
#include "dialect/lsf/bsub.h"
#include "dialect/lsf/query/commands.h"
#include "dialect/lsf/wrapper.h"
#include "dialect/slurm/query/commands.h"
#include "dialect/slurm/salloc.h"
#include "dialect/slurm/sbatch.h"
#include "dialect/slurm/srun.h"
#include "node/requeue.h"
#include "os/error.h"
#include "syntax/table.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

int install_links(const Words& words);
int complete_word(const Words& words);
int write_installed_files(const Words& words);

constexpr auto commands = std::to_array<Command>({
    // Submitting.
    {"submit", submit, "queue a command, or a script in any dialect"},
    {"check", check, "show what a script asks for, without submitting it"},
    {"translate", translate, "print an LSF script as a Slurm script"},
    {"tune", tune_command, "time a simulation in short jobs, and say how to run it"},
    {"sbatch", slurm::sbatch, "submit as Slurm does", Family::Slurm},
    {"srun", slurm::srun, "run a step of a job, or an interactive job, as Slurm does", Family::Slurm},
    {"salloc", slurm::salloc, "open a shell in a new job, as Slurm does", Family::Slurm},
    {"bsub", lsf::bsub, "submit as LSF does", Family::Lsf},
    {"env", env, "put Slurm's and LSF's commands on PATH"},

    // Inside a job.
    {"farm", farm, "run a list of commands, each on the job's next free card"},

    // Following and controlling jobs.
    {"jobs", jobs, "list jobs"},
    {"show", show, "show one job in full"},
    {"logs", logs, "print or follow a job's output"},
    {"why", why, "say why a job waits, or why it ended"},
    {"report", report_command, "say what a job or a log achieved, and what to change"},
    {"wait", wait, "wait for jobs to finish"},
    {"cancel", cancel, "cancel jobs"},
    {"hold", hold, "keep jobs from starting"},
    {"release", release, "let held jobs start"},

    // Inside a job.
    {"launch", launch_program, "start an MD program the right way for the job's cards and CPUs"},
    {"stage", stage, "run a command only once in all the segments of a continued job"},
    {"lava.mvapich2.wrapper", lsf::mvapich2_wrapper, "", Family::Site},

    // The machine.
    {"topo", topo, "draw the machine, and say which cards can work together"},
    {"gpus", gpus, "list the cards, and who holds them"},
    {"metrics", metrics, "print the cards' and jobs' figures for Prometheus"},
    {"top", top, "watch the cards, the running jobs and the queue"},
    {"usage", usage_report, "add up what cards and users did over a period"},
    {"shares", shares, "show each user's recent GPU time and limits"},
    {"drain", drain, "let no new job start on a card, or on the machine"},
    {"resume", resume, "undo a drain"},

    // Setting up.
    {"doctor", doctor, "check the driver, the cards, the MD programs and the set-up"},
    {"daemon", daemon, "start, stop or enable your daemon"},
    {"install", install_links, "link the site tools, or Slurm's or LSF's commands, into a folder"},

    // For programs and habits from a cluster.
    {"squeue", slurm::squeue, "", Family::Slurm},
    {"sinfo", slurm::sinfo, "", Family::Slurm},
    {"scontrol", slurm::scontrol, "", Family::Slurm},
    {"sacct", slurm::sacct, "", Family::Slurm},
    {"scancel", slurm::scancel, "", Family::Slurm},
    {"sacctmgr", slurm::sacctmgr, "", Family::Slurm},
    {"bjobs", lsf::bjobs, "", Family::Lsf},
    {"bhist", lsf::bhist, "", Family::Lsf},
    {"bpeek", lsf::bpeek, "", Family::Lsf},
    {"bkill", lsf::bkill, "", Family::Lsf},
    {"bstop", lsf::bstop, "", Family::Lsf},
    {"bresume", lsf::bresume, "", Family::Lsf},
    {"bqueues", lsf::bqueues, "", Family::Lsf},
    {"bhosts", lsf::bhosts, "", Family::Lsf},
    {"lsload", lsf::lsload, "", Family::Lsf},
    {"lshosts", lsf::lshosts, "", Family::Lsf},
    {"lsid", lsf::lsid, "", Family::Lsf},
    {"gpu-info", gpu_info, "", Family::Site},
    {"gpu-free", gpu_free, "", Family::Site},
    {"elim", elim, "", Family::Site},

    // Started by gpuq itself.
    {"probe", probe, ""},
    {"supervise", supervise, ""},
    {"keep-mps", keep_mps, ""},
    {"attach", attach, ""},
    {"names-of", names_of, ""},
    {"as-user", as_user, ""},
    {"agent", agent, ""},
    {"halt", node::halt_this_node, ""},
    {"first-step", slurm::first_step, ""},

    // For the shells, and for installing.
    {"complete", complete_word, ""},
    {"write-files", write_installed_files, ""},
    {"trial", trial, ""},
});

int install_links(const Words& words) {
  Families families;
  for (const auto& command : commands) {
    if (command.family != Family::Own) families[command.family].emplace_back(command.name);
  }
  return install(words, families);
}

int complete_word(const Words& words) {
  return complete(words, commands);
}

int write_installed_files(const Words& words) {
  return write_files(words, commands);
}

void print_overview() {
  std::vector<Row> rows;
  Families families;
  for (const auto& command : commands) {
    if (!command.summary.empty()) {
      rows.push_back({fmt::format("  {}", command.name), std::string(command.summary)});
    } else if (!command.is_internal()) {
      families[command.family].emplace_back(command.name);
    }
  }
  std::string others;
  for (const auto& [family, names] : families)
    others += fmt::format("{}: {}\n\n", family_headings.of(family), shell_join(names));
  fmt::print(
      "gpuq is a GPU-aware batch queue for molecular dynamics.\n\n"
      "Usage: gpuq COMMAND [OPTION...]\n\n{}\n{}"
      "`gpuq COMMAND --help` gives each command's options and an example.\n",
      format_table({}, rows), others);
}

const Command& command_named(std::string_view name) {
  const auto* const found = std::ranges::find(commands, name, &Command::name);
  if (found != commands.end()) return *found;
  Words names;
  for (const auto& command : commands) {
    if (!command.is_internal()) names.emplace_back(command.name);
  }
  fail("'{}' is not a command.{} `gpuq help` lists them.", name, did_you_mean(name, names));
}

int dispatch(const Words& words) {
  const bool help = words.empty() || words[0] == "help" || words[0] == "--help" || words[0] == "-h";
  if (help && words.size() > 1 && !words[1].starts_with('-')) return command_named(words[1]).run({"--help"});
  if (help) {
    print_overview();
  } else if (words[0] == "--version") {
    fmt::print("gpuq {}\n", GPUQ_VERSION);
  } else {
    const auto& command = command_named(words[0]);
    const Words arguments(words.begin() + 1, words.end());
    if (command.family == Family::Slurm && uses_slurm()) cluster::hand_over(words[0], arguments);
    return command.run(arguments);
  }
  return 0;
}

// Through a link named after one of its commands, such as sbatch, the program is that command.
Words as_called(Words command_line) {
  if (command_line.empty()) return {};
  auto& name = command_line[0];
  name.erase(0, name.rfind('/') + 1);
  name = command_behind(name);
  if (std::ranges::count(commands, name, &Command::name) == 0) command_line.erase(command_line.begin());
  return command_line;
}

int run_or_help(const Words& words) {
  try {
    return dispatch(words);
  } catch (const Help& help) {
    print_help(help);
    return 0;
  }
}

int run(const Words& command_line) {
  try {
    const int status = run_or_help(as_called(command_line));
    flush_stdout();
    return status;
  } catch (const std::exception& error) {
    tell("gpuq", "error", error.what());
    return 1;
  }
}

}  // namespace
}  // namespace gpuq::cli

int main(int argc, char** argv) {
  return gpuq::cli::run({argv, argv + argc});
}
