#include <fmt/format.h>

#include <algorithm>

#include "md/asking.h"
#include "md/command.h"
#include "md/lammps.h"
#include "md/launch_plan.h"
#include "md/phrases.h"
#include "syntax/amounts.h"

namespace gpuq::md::lammps {
namespace {

constexpr std::size_t most_input_files = 32;

enum class Accelerator { None, GpuPackage, Kokkos };

// What the command and the input say of accelerators, even if only behind an `if`.
struct Choices {
  std::set<std::string, std::less<>> suffixes{};  // -sf gpu, suffix gpu
  std::set<std::string, std::less<>> packages{};  // -pk gpu, package gpu
  std::set<std::string, std::less<>> styles{};    // lj/cut/gpu
  Words kokkos{};                                 // What follows -k.
  std::string obstacle{};                         // Words of the input that may not bear a suffix.

  bool names(std::string_view suffix) const {
    return suffixes.contains(suffix) || packages.contains(suffix) || styles.contains(suffix);
  }
  bool picks_styles() const { return !suffixes.empty() || !styles.empty(); }
};

std::vector<std::string_view> words_outside_comments(std::string_view input) {
  std::vector<std::string_view> words;
  for (const auto line : split(input, '\n')) {
    const auto more = words_in(line.substr(0, line.find('#')));
    words.insert(words.end(), more.begin(), more.end());
  }
  return words;
}

// Both packages turn Newton's third law off for pairs, which many-body potentials and TIP4P refuse.
bool is_plain_pair_style(std::string_view style) {
  const auto family = style.substr(0, style.find('/'));
  const Flags plain{"lj", "lj96", "eam", "buck", "born", "morse", "coul", "dpd", "soft", "table", "yukawa"};
  return std::ranges::count(plain, family) > 0 && !mentions(style, {"tip4p", "eam/cd"});
}

// Many versions stop at these, unless the package is given options to suit. "xz yz" is in a tilted box's
// data.
bool hinders_suffix(std::string_view before, std::string_view word) {
  if (before == "pair_style") return !is_plain_pair_style(word);
  return (before == "newton" && word == "on") || (before == "xz" && word == "yz") || word == "triclinic" ||
         word == "prism" || word == "exclude" || word == "respa" ||
         (before == "atom_style" && word == "template");
}

Choices choices_of(const Subject& subject) {
  Choices choices{.kokkos = flag_values(subject.command, {"-k", "-kokkos"})};
  auto words = words_outside_comments(subject.input ? std::string_view(*subject.input) : "");
  words.insert(words.end(), subject.command.begin() + 1, subject.command.end());
  std::string_view before;
  for (const auto word : words) {
    if (before == "-sf" || before == "-suffix" || before == "suffix") choices.suffixes.emplace(word);
    if (before == "-pk" || before == "-package" || before == "package")
      choices.packages.emplace(word == "kokkos" ? "kk" : word);
    if (word.ends_with("/gpu")) choices.styles.emplace("gpu");
    if (word.ends_with("/kk") || word.ends_with("/kk/device")) choices.styles.emplace("kk");
    if (hinders_suffix(before, word)) choices.obstacle = fmt::format("{} {}", before, word);
    before = word;
  }
  return choices;
}

// With both packages and no hint, the GPU package: it leaves on the CPU whatever it cannot do.
Accelerator choose_accelerator(const Subject& subject, const Choices& choices, LaunchPlan& plan) {
  const auto none = [&](std::string why) {
    plan.why_fewer = std::move(why);
    return Accelerator::None;
  };
  if (subject.cpu_only) return none("it was told to use none. Ask for no GPU.");
  if (subject.build.gpu == false)
    return none(
        "it has neither the GPU package nor KOKKOS for GPUs. Load a build that has, or ask for no GPU.");

  const bool kokkos_is_open = choices.kokkos.empty();
  if (!kokkos_is_open && choices.kokkos[0] == "on") return Accelerator::Kokkos;
  if (choices.names("gpu")) return Accelerator::GpuPackage;
  if (choices.names("kk") && kokkos_is_open) return Accelerator::Kokkos;
  if (choices.picks_styles())
    return none("the command or the input chooses another suffix. Use gpu or kk, or ask for no GPU.");

  const auto& packages = subject.build.features;
  if (!subject.input) return none("its input cannot be read first. Add -sf gpu, or -sf kk for KOKKOS.");
  if (packages.empty()) return none("its packages are not known. Add -sf gpu, or -sf kk for KOKKOS.");
  if (!choices.obstacle.empty()) {
    return none(fmt::format("its input has `{}`, which a GPU suffix may make fatal. To try one, add -sf {}.",
                            choices.obstacle, packages.contains("GPU") ? "gpu" : "kk"));
  }
  if (packages.contains("GPU")) return Accelerator::GpuPackage;
  return kokkos_is_open ? Accelerator::Kokkos
                        : none("the command turns KOKKOS off. Remove that, or ask for no GPU.");
}

// Ranks may share a card, and the work that stays on the CPU gains from it.
Words use_gpu_package(const Choices& choices, const Seat& seat, int ranks, LaunchPlan& plan) {
  Words added;
  const int gpus = std::min(ranks, seat.gpus);
  if (!choices.picks_styles()) added = {"-sf", "gpu"};
  if (!choices.packages.contains("gpu")) {
    added.insert(added.end(), {"-pk", "gpu", std::to_string(on_each_node(gpus, seat))});
    plan.gpus = gpus;
  }
  return added;
}

Words use_kokkos(const Choices& choices, const Seat& seat, int ranks, LaunchPlan& plan) {
  Words added;
  plan.gpus = std::min(ranks, seat.gpus);
  if (choices.kokkos.empty()) {
    added = {"-k", "on", "g", std::to_string(on_each_node(*plan.gpus, seat))};
  } else if (const int own = flag_count(choices.kokkos, {"g", "gpus"}).value_or(0) * seat.nodes;
             own < plan.gpus) {
    plan.gpus = own;
    plan.why_fewer =
        fmt::format("-k says so. Make it -k on g {}, or leave it out.", on_each_node(seat.gpus, seat));
  }
  if (!choices.picks_styles()) added.insert(added.end(), {"-sf", "kk"});
  plan.exchanges = plan.reads_local_rank = plan.gpus > 1;
  return added;
}

// "-partition 8x2 4" is 20 ranks.
std::optional<int> ranks_of_partitions(const Words& command) {
  std::int64_t ranks = 0;
  for (const auto& partition : flag_values(command, {"-p", "-partition"})) {
    const auto factors = split(partition, 'x');
    if (factors.empty()) continue;
    ranks += std::int64_t{to_count(factors[0]).value_or(0)} *
             (factors.size() > 1 ? to_count(factors[1]).value_or(0) : 1);
  }
  return to_count(std::to_string(ranks));
}

int choose_ranks(const Subject& subject, const Seat& seat, Accelerator accelerator) {
  if (seat.ranks || subject.build.mpi != true) return seat.ranks.value_or(1);
  if (const auto ranks = ranks_of_partitions(subject.command)) return *ranks;
  if (accelerator == Accelerator::None) return cpu_ranks(seat);
  return accelerator == Accelerator::Kokkos ? seat.gpus : whole_multiple(seat.tasks.value_or(1), seat.gpus);
}

// Names in capitals, on the lines between the heading and the lists of styles.
bool has_package(std::string_view help, std::string_view package) {
  const auto heading = help.find("Installed packages:");
  if (heading == std::string_view::npos) return false;
  const auto list = help.substr(heading);
  return std::ranges::count(words_in(list.substr(0, list.find("List of"))), package) > 0;
}

}  // namespace

bool recognises(const Words& command, const Path& /*folder*/) {
  return is_build_of(command, "lmp") || program_name(command) == "lammps";
}

void read_build(std::string_view answer, Build& build) {
  build.version = rest_of_line(answer, "Massively Parallel Simulator - ");
  if (const auto library = rest_of_line(answer, "\nMPI v"); !library.empty()) {
    build.mpi = !mentions(library, {"STUBS"});
  } else if (const auto name = build.program.filename().native();
             !build.mpi && mentions(name, {"mpi", "serial"})) {
    build.mpi = mentions(name, {"mpi"});
  }
  if (!mentions(answer, {"Installed packages:"})) return;

  Words support;
  const auto note = [&](const std::string& package, std::string_view title) {
    const auto api = words_in(rest_of_line(answer, package + " package API:"));
    build.features.insert(package);
    support.push_back(api.empty() ? std::string(title) : fmt::format("{} ({})", title, api[0]));
  };
  if (has_package(answer, "GPU")) note("GPU", "GPU package");
  // KOKKOS is often built for CPUs alone. Before 2021 the help does not say, and only the name can.
  const auto kokkos_api = rest_of_line(answer, "KOKKOS package API:");
  const auto targets =
      lower_case(kokkos_api.empty() ? build.program.filename().native() : std::string(kokkos_api));
  if (has_package(answer, "KOKKOS") && mentions(targets, {"cuda", "hip", "sycl", "gpu"}))
    note("KOKKOS", "KOKKOS");
  if (!support.empty() || !has_package(answer, "KOKKOS") || !kokkos_api.empty()) build.gpu = !support.empty();
  build.gpu_support = fmt::to_string(fmt::join(support, ", "));
}

// With the files that it includes or takes its atoms from, by a plain name.
std::optional<std::string> read_input(const Subject& subject) {
  Words files{flag_value(subject.command, {"-in", "-i"}).value_or("/dev/stdin")};
  std::string input;
  for (std::size_t at = 0; at < std::min(files.size(), most_input_files); ++at) {
    const auto file = read_start_of(files[at]);
    if (!file && at == 0) return std::nullopt;
    const auto text = file.value_or("");
    const auto words = words_outside_comments(text);
    for (std::size_t word = 1; word < words.size(); ++word) {
      if (words[word - 1] == "include" || words[word - 1] == "read_data") files.emplace_back(words[word]);
    }
    input += text + '\n';
  }
  return input;
}

LaunchPlan plan(const Subject& subject, const Seat& seat) {
  LaunchPlan plan{.command = subject.command};
  const auto choices = choices_of(subject);
  auto accelerator = choose_accelerator(subject, choices, plan);
  plan.wants_gpu = accelerator != Accelerator::None;
  if (seat.gpus == 0) accelerator = Accelerator::None;
  plan.processes = choose_ranks(subject, seat, accelerator);
  if (choices.names("omp"))
    suggest("OMP_NUM_THREADS", std::to_string(threads_for_each(plan.processes, seat)), seat, plan);
  if (accelerator == Accelerator::None) {
    plan.gpus = 0;
    return plan;
  }
  const auto use = accelerator == Accelerator::Kokkos ? use_kokkos : use_gpu_package;
  const auto added = use(choices, seat, plan.processes, plan);
  plan.command.insert(plan.command.begin() + 1, added.begin(), added.end());
  return plan;
}

}  // namespace gpuq::md::lammps
