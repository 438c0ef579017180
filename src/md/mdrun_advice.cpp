#include "md/mdrun_advice.h"

#include <fmt/format.h>

#include <algorithm>

#include "md/command.h"
#include "md/phrases.h"

namespace gpuq::md::mdrun {
namespace {

Words command_of(const RunLog& log) {
  const auto words = words_in(log.command);
  return {words.begin(), words.end()};
}

// Such a build takes its ranks from mpirun, and refuses -nt and -ntmpi.
bool has_real_mpi(const RunLog& log) {
  return mentions(program_name(command_of(log)), {"_mpi"});
}

// `wanted` are flags with their values: "-nt 4".
std::string flag_change(const RunLog& log, const Words& wanted, Flags rivals = {}) {
  const auto command = command_of(log);
  const auto given = [&](std::string_view flag) {
    auto words = flag_values(command, {flag});
    words.emplace(words.begin(), flag);
    return has_flag(command, {flag}) ? fmt::to_string(fmt::join(words, " ")) : "";
  };
  Words added;
  Words removed;
  for (const auto& each : wanted) {
    const auto present = given(std::string_view(each).substr(0, each.find(' ')));
    if (present == each) continue;
    added.push_back(each);
    removed.push_back(present);
  }
  std::ranges::transform(rivals, std::back_inserter(removed), given);
  std::erase(removed, "");
  if (added.empty() && !removed.empty()) return fmt::format("remove mdrun's `{}`", fmt::join(removed, " "));
  return fmt::format("give mdrun `{}`{}", fmt::join(added.empty() ? wanted : added, " "),
                     removed.empty() ? "" : fmt::format(" in place of `{}`", fmt::join(removed, " ")));
}

std::string layout_change(const RunLog& log, int ranks, int cpus, Words more = {}, Flags rivals = {"-nt"}) {
  more.insert(more.begin(), fmt::format("-ntomp {}", std::max(cpus / ranks, 1)));
  if (!has_real_mpi(log)) more.insert(more.begin(), fmt::format("-ntmpi {}", ranks));
  const auto change = flag_change(log, more, rivals);
  return has_real_mpi(log) && ranks != log.ranks.value_or(1)
             ? fmt::format("use `mpirun -n {}`, and {}", ranks, change)
             : change;
}

Words pme_flags(int ranks) {
  return ranks > 1 ? Words{"-nb gpu", "-pme gpu", "-npme 1"} : Words{"-nb gpu", "-pme gpu"};
}

}  // namespace

std::string to_fit_cpus(const RunLog& log, int cpus) {
  const int gpus = log.gpus_used.value_or(0);
  if (gpus == 0 && !has_real_mpi(log))
    return flag_change(log, {fmt::format("-nt {}", cpus)}, {"-ntmpi", "-ntomp"});
  int ranks = log.ranks.value_or(1);
  if (ranks > cpus) ranks = gpus > 0 ? gpus : cpus;
  return layout_change(log, std::max(ranks, 1), cpus);
}

std::string to_use_gpus(const RunLog& log, int gpus) {
  constexpr int most = 4096;
  const int cpus = std::min(log.ranks.value_or(1), most) * std::min(log.threads.value_or(1), most);
  const int ranks = gpus;
  return layout_change(log, ranks, cpus, pme_flags(ranks), {"-nt", "-gpu_id", "-gputasks"});
}

std::string to_offload_pme(const RunLog& log) {
  return flag_change(log, pme_flags(log.ranks.value_or(1)), {"-gputasks"});
}

std::string to_continue(const RunLog& log) {
  const auto command = command_of(log);
  if (command.empty()) return "run the same command with `-cpi` and its .cpt file";
  auto checkpoint =
      flag_value(command, {"-cpo"}).value_or(flag_value(command, {"-deffnm"}).value_or("state"));
  if (!checkpoint.ends_with(".cpt")) checkpoint += ".cpt";
  // Alone, -cpi reads the file that mdrun writes unless told otherwise.
  const auto read = flag_values(command, {"-cpi"});
  const bool reads_it = has_flag(command, {"-cpi"}) &&
                        (read.empty() ? !has_flag(command, {"-cpo"}) : read == Words{checkpoint});
  Words wanted;
  if (!reads_it) wanted.push_back("-cpi " + checkpoint);
  // -nsteps counts from the checkpoint, which is at the last step only after a clean stop.
  const bool counts_steps = flag_count(command, {"-nsteps"}).has_value();
  const bool knows_rest = log.ending == Ending::Stopped && log.step && log.last_step;
  if (counts_steps && knows_rest) wanted.push_back(fmt::format("-nsteps {}", *log.last_step - *log.step));
  return (wanted.empty() ? "run the same command again" : flag_change(log, wanted)) +
         (counts_steps && !knows_rest ? ", and take the steps that are done off `-nsteps`" : "");
}

}  // namespace gpuq::md::mdrun
