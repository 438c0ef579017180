#include <fmt/format.h>

#include <algorithm>

#include "job/indices.h"
#include "md/asking.h"
#include "md/command.h"
#include "md/launch_plan.h"
#include "md/namd.h"
#include "md/phrases.h"
#include "syntax/amounts.h"

namespace gpuq::md::namd {
namespace {

// In GPU-resident mode, more threads than this for a card only get in each other's way.
constexpr int most_resident_threads = 8;

bool is_on(std::string_view configuration, std::string_view name) {
  const auto value = setting_in(configuration, name);
  return value == "on" || value == "yes" || value == "true";
}

// Charm++ takes "+p4" as well as "+p 4".
bool sets_threads(const std::string& word) {
  const bool counted = word.starts_with("+p") && (word.size() == 2 || to_count(word.substr(2)));
  return counted || word.starts_with("+ppn") || word == "++ppn" || word == "++p" || word == "++n" ||
         word == "++np" || word == "+pemap" || word == "+pmepes" || word == "+auto-provision";
}

Words thread_flags(const Subject& subject, const Seat& seat, int gpus, bool resident) {
  // Under charmrun, a process of an SMP build has one more thread, for messages.
  const bool smp = !subject.launcher.empty() && subject.build.features.contains("smp");
  const int cards = std::max(gpus, 1);
  int threads = seat.ranks.value_or(whole_multiple(seat.cpus - (smp ? 1 : 0), cards));
  Words flags;
  if (resident && !seat.ranks) {
    const int each = std::min(threads / cards, most_resident_threads);
    threads = each * cards;
    // The card that does PME gets less of the other work.
    const bool pme_is_first = !has_flag(subject.command, {"+pmedevice"});
    if (cards > 1 && each > 1 && pme_is_first && is_on(lower_case(subject.input.value_or("")), "pme")) {
      threads -= each - each / 2;
      flags = {"+pmepes", std::to_string(each / 2)};
    }
  }
  if (smp) flags.insert(flags.begin(), {"++ppn", std::to_string(threads)});
  flags.insert(flags.begin(), fmt::format("+p{}", threads));
  return flags;
}

std::string device_list(int gpus) {
  return fmt::to_string(fmt::join(numbers_below(gpus), ","));
}

void check_users_devices(const std::string& devices, const Seat& seat, LaunchPlan& plan) {
  const auto is_outside = [&](std::string_view device) { return to_count(device) >= seat.gpus; };
  if (std::ranges::none_of(split(devices, ','), is_outside)) return;
  plan.warnings.push_back(
      fmt::format("the command says +devices {}, but NAMD numbers the job's {} from 0. Remove it.", devices,
                  count_of(seat.gpus, "GPU")));
}

}  // namespace

bool recognises(const Words& command, const Path& /*folder*/) {
  return is_build_of(command, "namd2") || is_build_of(command, "namd3") || program_name(command) == "namd";
}

// With no arguments it prints "Info: NAMD 3.0.1 for Linux-x86_64-multicore-CUDA", unless it first stops for
// want of a card. Its folder is usually named after the platform too.
void read_build(std::string_view answer, Build& build) {
  const auto banner = words_in(rest_of_line(answer, "Info: NAMD "));
  const bool answered = banner.size() > 2 && banner[1] == "for";
  if (answered) build.version = banner[0];
  const auto platform = lower_case(answered ? banner[2] : build.program.parent_path().native());

  if (mentions(platform, {"cuda"}) || mentions(answer, {"CUDA"})) build.gpu_support = "CUDA";
  if (mentions(platform, {"-hip"})) build.gpu_support = "HIP";
  if (answered || !build.gpu_support.empty()) build.gpu = !build.gpu_support.empty();
  build.mpi = build.library.has_value() || (answered && mentions(platform, {"-mpi"}));
  if (mentions(platform, {"multicore"})) build.features.emplace(multicore);
  if (mentions(platform, {"-smp"})) build.features.emplace("smp");
  if (!*build.mpi && mentions(platform, {"verbs", "netlrts"})) build.features.emplace(needs_charmrun);
}

// The configuration file comes last, as a rule.
std::optional<std::string> read_input(const Subject& subject) {
  for (auto at = subject.command.size() - 1; at > 0; --at) {
    if (auto text = read_start_of(subject.command[at])) return text;
  }
  return std::nullopt;
}

LaunchPlan plan(const Subject& subject, const Seat& seat) {
  const bool charmrun = program_name(subject.launcher) == "charmrun";
  LaunchPlan plan{.command = charmrun ? subject.launcher : Words{}, .wants_gpu = subject.build.gpu == true};
  const auto program = std::ssize(plan.command);
  plan.command.insert(plan.command.end(), subject.command.begin(), subject.command.end());
  const auto given = [&](Flags flags) { return has_flag(plan.command, flags); };

  const auto devices = flag_value(plan.command, {"+devices"});
  int gpus =
      devices ? std::min(seat.gpus, static_cast<int>(split(*devices, ',').size()) * seat.nodes) : seat.gpus;
  plan.why_fewer = "+devices names no more. Remove it.";
  if (subject.build.gpu == false) {
    gpus = 0;
    plan.why_fewer = "it is built without GPU support. Load a CUDA build, or ask for no GPU.";
  }
  plan.gpus = gpus;
  const auto configuration = lower_case(subject.input.value_or(""));
  const bool resident =
      gpus > 0 && (is_on(configuration, "gpuresident") || is_on(configuration, "cudasoaintegrate"));
  plan.exchanges = resident;

  Words added;
  // Otherwise charmrun goes through ssh, which leaves the job.
  if (charmrun && !given({"++local", "++nodelist", "++mpiexec"})) added.emplace_back("++local");
  const bool has_threads = std::ranges::any_of(plan.command, sets_threads);
  if (subject.build.mpi == true && !charmrun) {
    // A build for GPUs is an SMP one, with a thread for messages beside each rank's workers.
    const bool smp = subject.build.features.contains("smp") || gpus > 0;
    plan.processes = seat.ranks.value_or(smp ? std::max(gpus, seat.nodes) : cpu_ranks(seat));
    const int workers = std::max(1, threads_for_each(plan.processes, seat) - 1);
    if (smp && !has_threads) added.insert(added.end(), {"+ppn", std::to_string(workers)});
  } else if (!has_threads) {
    std::ranges::copy(thread_flags(subject, seat, gpus, resident), std::back_inserter(added));
  } else if (seat.ranks && !seat.started) {
    plan.warnings.emplace_back("--ranks has no effect, since the command sets NAMD's threads itself.");
  }

  const bool is_version_3 = subject.build.version.starts_with('3') || is_build_of(subject.command, "namd3");
  if (gpus > 0 && !is_version_3 && !given({"+idlepoll"})) added.emplace_back("+idlepoll");
  if (devices) {
    check_users_devices(*devices, seat, plan);
  } else if (gpus > 0) {
    added.insert(added.end(), {"+devices", device_list(on_each_node(gpus, seat))});
  }
  if (given({"+setcpuaffinity"}) && !given({"+pemap"})) {
    plan.warnings.emplace_back(
        "+setcpuaffinity may count from the machine's first core, not the job's, "
        "and so stack this job on another. Remove it, or add +pemap \"$GPUQ_CPUS\".");
  }
  plan.command.insert(plan.command.begin() + program + 1, added.begin(), added.end());
  return plan;
}

}  // namespace gpuq::md::namd
