#include <fmt/core.h>

#include <algorithm>

#include "md/asking.h"
#include "md/command.h"
#include "md/gromacs.h"
#include "md/gromacs_input.h"
#include "md/launch_plan.h"
#include "md/phrases.h"
#include "os/error.h"
#include "syntax/amounts.h"

namespace gpuq::md::gromacs {
namespace {

constexpr int first_with_gpu_tasks = 2018;

// Features of a build.
constexpr const char* lacks_thread_mpi = "no thread-MPI";
constexpr const char* lacks_openmp = "no OpenMP";

// 4 or 5, and then years.
std::optional<int> major_version(const Build& build) {
  return to_count(std::string_view(build.version).substr(0, build.version.find_first_not_of("0123456789")));
}

// mdrun was a program of its own until 5.1.
bool is_old(const Build& build) {
  const auto major = major_version(build);
  return major ? *major < first_with_gpu_tasks : build.program.filename().native().starts_with("mdrun");
}

// "0,1" or "01".
std::vector<int> device_ids(std::string_view list) {
  std::vector<int> ids;
  if (mentions(list, {","})) {
    for (const auto id : split(list, ',')) ids.push_back(to_count(id).value_or(0));
  } else {
    for (const char digit : list) ids.push_back(digit - '0');
  }
  return ids;
}

int simulations_in(const Words& command) {
  const auto folders = static_cast<int>(flag_values(command, {"-multidir"}).size());
  return folders > 0 ? folders : flag_count(command, {"-multi"}).value_or(1);
}

int largest_prime_factor(int number) {
  for (int factor = 2; factor * factor <= number;) {
    if (number % factor == 0) {
      number /= factor;
    } else {
      ++factor;
    }
  }
  return number;
}

// mdrun refuses to cut a box into more than 12 parts if their number has a large prime factor, as 14 has.
int most_domains_within(int count) {
  for (; count > 12; --count) {
    const std::int64_t prime = largest_prime_factor(count);
    if (prime * prime * prime <= std::int64_t{count} * count) break;
  }
  return count;
}

// "-dd 2 2 1" is 4.
std::optional<int> users_domains(const Words& command) {
  const auto sides = flag_values(command, {"-dd"});
  if (sides.empty()) return std::nullopt;
  // One number stands for all three.
  const auto side = [&](std::size_t at) -> std::int64_t {
    return to_count(sides[at % sides.size()]).value_or(0);
  };
  return to_count(std::to_string(side(0) * side(1) * side(2)));
}

class MdrunPlanner {
 public:
  MdrunPlanner(const Subject& subject, const Seat& seat)
      : subject_(subject),
        seat_(seat),
        mpi_(subject.build.mpi == true),
        simulations_(simulations_in(subject.command)),
        limits_(limits_in(subject.input.value_or(""))),
        ids_(device_ids(flag_value(subject.command, {"-gpu_id", "-gputasks"}).value_or(""))) {}

  LaunchPlan plan() && {
    const bool on_gpus = choose_processor();
    const auto ranks = choose_ranks(on_gpus);
    choose_threads(ranks);
    if (mpi_) plan_.processes = ranks.value();
    if (on_gpus && ranks) assign_gpus(*ranks);
    if (value("-pin") == "on" && !given({"-pinoffset"})) {
      plan_.warnings.emplace_back(
          "-pin on may count from the machine's first core, not the job's, "
          "and so stack this job on another. Remove it.");
    }
    // After the program's name, or after "mdrun" if that is a word of its own.
    plan_.command = subject_.command;
    const auto mdrun = std::ranges::find(plan_.command, "mdrun");
    plan_.command.insert((mdrun == plan_.command.end() ? plan_.command.begin() : mdrun) + 1, added_.begin(),
                         added_.end());
    return std::move(plan_);
  }

 private:
  bool given(Flags flags) const { return has_flag(subject_.command, flags); }
  std::optional<std::string> value(std::string_view flag) const {
    return flag_value(subject_.command, {flag});
  }
  std::optional<int> count(std::string_view flag) const { return flag_count(subject_.command, {flag}); }
  void add(const char* flag, const auto& value) {
    added_.insert(added_.end(), {flag, fmt::format("{}", value)});
  }

  // mdrun refuses an -ntomp that differs from the variable.
  std::optional<int> users_threads() const {
    const auto variable = seat_.environment.find("OMP_NUM_THREADS");
    if (given({"-ntomp"}) || variable == seat_.environment.end()) return count("-ntomp");
    return to_count(variable->second.substr(0, variable->second.find(',')));
  }

  bool has_thread_mpi() const { return !mpi_ && !subject_.build.features.contains(lacks_thread_mpi); }

  // For each rank, in a build with the default limit.
  int most_threads() const {
    if (limits_.group_scheme || subject_.build.features.contains(lacks_openmp)) return 1;
    return is_old(subject_.build) ? 32 : 64;
  }

  bool choose_processor() {
    if (subject_.build.gpu == false) {
      plan_.why_fewer = "it is built without GPU support. Load a GPU build, or ask for no GPU.";
    } else if (value("-nb") == "cpu") {
      plan_.why_fewer = "the command says -nb cpu. Remove that, or ask for no GPU.";
    } else if (limits_.group_scheme) {
      plan_.why_fewer = "its input has the group cut-off scheme. Set cutoff-scheme = Verlet.";
    } else if (limits_.energy_groups && !is_old(subject_.build)) {
      plan_.why_fewer = "its input has energy groups. Remove energygrps, and get them later by -rerun.";
    } else {
      plan_.wants_gpu = subject_.build.gpu == true;
      return seat_.gpus > 0;
    }
    plan_.gpus = 0;
    return false;
  }

  // Nothing where mdrun is to divide a number of threads by itself.
  std::optional<int> choose_ranks(bool on_gpus) {
    if (const auto own = count("-ntmpi"); own && !mpi_) {
      if (seat_.ranks && !seat_.started && seat_.ranks != own)
        fail("--ranks={} and -ntmpi {} disagree. Give one of them.", *seat_.ranks, *own);
      return own;
    }
    if (seat_.ranks && (mpi_ || !seat_.started)) return seat_.ranks;
    if (!mpi_ && !has_thread_mpi()) return 1;
    if (!mpi_ && given({"-nt", "-ntmpi"})) return std::nullopt;
    const int pme_ranks = count("-npme").value_or(0);
    if (const auto domains = users_domains(subject_.command)) return (*domains + pme_ranks) * simulations_;
    if (!mpi_ && !on_gpus && !users_threads() && pme_ranks == 0) return std::nullopt;

    const int wanted = (on_gpus ? ranks_for_gpus(pme_ranks) : ranks_for_cpus()) / simulations_;
    const int domains = std::clamp(wanted - pme_ranks, 1, most_domains(on_gpus));
    if (domains + pme_ranks < wanted && on_gpus)
      plan_.why_fewer = "mdrun cannot divide this input further. Ask for fewer GPUs.";
    return (most_domains_within(domains) + pme_ranks) * simulations_;
  }

  // What mdrun would keep to if it chose.
  int most_domains(bool on_gpus) const {
    if (limits_.one_rank || given({"-membed"})) return 1;
    if (!limits_.atoms || !ids_.empty()) return max_count;
    return std::max(1, *limits_.atoms / (on_gpus ? 900 : 90));
  }

  int ranks_for_cpus() const {
    const auto threads = users_threads();
    return threads && !(mpi_ && seat_.tasks) ? seat_.cpus / *threads : cpu_ranks(seat_);
  }

  int ranks_for_gpus(int pme_ranks) const {
    const int tasks = ids_.empty() ? seat_.gpus : static_cast<int>(ids_.size()) * seat_.nodes;
    const bool pme_on_gpu = value("-pme") == "gpu";
    // A lone rank may have both tasks.
    if (pme_on_gpu && pme_ranks == 0 && (given({"-npme"}) || (given({"-gputasks"}) && tasks == 2))) return 1;
    // Recent versions give a lone PME rank a card unasked, and refuse tasks that do not divide over the
    // cards.
    const bool pme_is_task = pme_on_gpu || (pme_ranks == 1 && value("-pme") != "cpu");
    return pme_is_task && !is_old(subject_.build) ? tasks : tasks + pme_ranks;
  }

  void choose_threads(std::optional<int> ranks) {
    // mdrun may make a rank of each.
    if (!ranks && !given({"-nt"})) add("-nt", most_domains_within(seat_.cpus));
    if (ranks && has_thread_mpi() && !given({"-ntmpi"})) add("-ntmpi", *ranks);
    const auto each = users_threads();
    if (ranks && !each && !given({"-nt", "-ntomp"}))
      add("-ntomp", std::min(threads_for_each(*ranks, seat_), most_threads()));

    const int threads = count("-nt").value_or(ranks.value_or(1) * each.value_or(1));
    if (threads > seat_.cpus) {
      plan_.warnings.push_back(fmt::format(
          "{} threads will compete for {}, which slows mdrun badly. Ask for more CPUs, or lower -nt, -ntmpi, "
          "-ntomp or OMP_NUM_THREADS.",
          threads, count_of(seat_.cpus, "CPU")));
    }
  }

  void assign_gpus(int ranks) {
    plan_.exchanges = ranks > simulations_;
    if (ranks > simulations_ && value("-pme") == "gpu" && !given({"-npme"})) add("-npme", 1);
    if (!ids_.empty()) return check_users_ids();
    plan_.gpus = std::min(ranks, seat_.gpus);
    if (is_old(subject_.build))
      return map_ranks_to_gpus(on_each_node(ranks - count("-npme").value_or(0), seat_));
    if (ranks == 1 || simulations_ > 1) return;
    if (ranks % *plan_.gpus != 0 && !given({"-npme"})) {
      plan_.warnings.push_back(
          fmt::format("mdrun may refuse to spread {} ranks over {} GPUs. Give it a multiple of {}.", ranks,
                      seat_.gpus, seat_.gpus));
      return;
    }
    offload_pme();
    // The default from 2025. With real MPI it would need a library that knows of GPUs.
    const auto major = major_version(subject_.build);
    if (!mpi_ && seat_.p2p == true && major >= 2022 && major <= 2024)
      suggest("GMX_ENABLE_DIRECT_GPU_COMM", "1", seat_, plan_);
  }

  void check_users_ids() {
    const std::set<int> distinct(ids_.begin(), ids_.end());
    if (*distinct.rbegin() >= seat_.gpus) {
      plan_.warnings.push_back(fmt::format(
          "the command names GPU {}, but mdrun numbers the job's {} from 0. Remove -gpu_id or -gputasks.",
          *distinct.rbegin(), count_of(seat_.gpus, "GPU")));
    } else {
      plan_.gpus = static_cast<int>(distinct.size()) * seat_.nodes;
      plan_.why_fewer = "-gpu_id or -gputasks names no more. Remove that flag.";
    }
  }

  // A digit for each of a node's ranks that computes non-bonded forces.
  void map_ranks_to_gpus(int ranks) {
    const int gpus = std::min({on_each_node(seat_.gpus, seat_), ranks, 10});
    std::string digits;
    for (int rank = 0; rank < ranks; ++rank) digits += std::to_string(rank * gpus / ranks);
    if (!digits.empty()) add("-gpu_id", digits);
  }

  // With several ranks, mdrun leaves PME on the CPU unless it is told otherwise.
  void offload_pme() {
    if (given({"-pme", "-pmefft", "-dd", "-rerun"}) || value("-npme").value_or("1") != "1") return;
    if (subject_.build.gpu_support != "CUDA") return;
    if (!subject_.input) {
      plan_.warnings.emplace_back(
          "the run input could not be read, so PME stays on the CPU. If it uses PME, add -pme gpu.");
    } else if (limits_.pme_suits_gpu) {
      if (!given({"-nb"})) add("-nb", "gpu");
      add("-pme", "gpu");
      if (!given({"-npme"})) add("-npme", 1);
    }
  }

  const Subject& subject_;
  const Seat& seat_;
  bool mpi_;
  int simulations_;
  InputLimits limits_;
  std::vector<int> ids_;  // The user's.
  Words added_;
  LaunchPlan plan_{.saves_when_ended = true};
};

}  // namespace

bool recognises(const Words& command, const Path& /*folder*/) {
  if (!is_build_of(command, "gmx")) return is_build_of(command, "mdrun");
  const auto tool = std::ranges::find(command, "mdrun");
  return tool != command.end() && *(tool - 1) != "help";
}

void read_build(std::string_view answer, Build& build) {
  // "GROMACS version:    2022.5-Debian_2022.5_2", and before 2016 "Gromacs version:    VERSION 4.6.7".
  const auto lower = lower_case(answer);
  if (const auto words = words_in(rest_of_line(lower, "gromacs version:")); !words.empty()) {
    const auto version = words[0] == "version" ? words.back() : words[0];
    build.version = version.substr(0, version.find('-'));
  }
  if (const auto support = rest_of_line(answer, "GPU support:"); !support.empty()) {
    build.gpu = support != "disabled";
    if (*build.gpu) build.gpu_support = support == "enabled" ? "CUDA" : support;
  }
  if (const auto library = rest_of_line(answer, "MPI library:"); !library.empty()) {
    build.mpi = library.starts_with("MPI");
    if (library == "none") build.features.emplace(lacks_thread_mpi);
  } else if (!build.mpi) {
    build.mpi = mentions(build.program.filename().native(), {"mpi"});
  }
  if (rest_of_line(answer, "OpenMP support:") == "disabled") build.features.emplace(lacks_openmp);
}

// The parameters come first in a dump, and the rest may be gigabytes.
std::optional<std::string> read_input(const Subject& subject) {
  const auto& command = subject.command;
  if (subject.build.version.empty() || !is_build_of(command, "gmx") || simulations_in(command) > 1)
    return std::nullopt;
  auto file = flag_value(command, {"-s"}).value_or(flag_value(command, {"-deffnm"}).value_or("topol"));
  if (!file.ends_with(".tpr")) file += ".tpr";
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(file, unreadable)) return std::nullopt;
  auto dump =
      ask({"/bin/sh", "-c", R"("$0" dump -s "$1" 2>/dev/null | head -n 1000)", subject.build.program, file});
  return dump && !setting_in(*dump, "integrator").empty() ? dump : std::nullopt;
}

LaunchPlan plan(const Subject& subject, const Seat& seat) {
  return MdrunPlanner(subject, seat).plan();
}

}  // namespace gpuq::md::gromacs
