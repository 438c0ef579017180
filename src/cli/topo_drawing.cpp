#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/topo_views.h"
#include "job/indices.h"
#include "schedule/linked_groups.h"
#include "syntax/amounts.h"
#include "syntax/paragraph.h"
#include "syntax/table.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

constexpr std::size_t paragraph_width = 100;
constexpr std::size_t most_groups_named = 16;

std::string bullet(std::string_view text) {
  std::string lines;
  for (const auto& line : wrapped(text, paragraph_width - 2))
    lines += (lines.empty() ? "- " : "  ") + line + '\n';
  return lines;
}

std::string machine_heading(const Machine& machine) {
  const auto name = machine.simulated()
                        ? paint(fmt::format("Simulated machine {}", machine.source), Colour::Yellow)
                        : paint("This machine", Colour::Bold);
  return fmt::format("{}: {}, {}, {} of memory\n", name, count_of(machine.gpus.size(), "GPU"),
                     count_of(machine.cores.size(), "core"), format_size(machine.memory));
}

std::string socket_heading(const Machine& machine, std::optional<int> socket) {
  if (!socket) return "Socket unknown";
  const auto cpus = cpus_of_socket(machine, *socket);
  if (cpus.empty()) return fmt::format("Socket {}: no CPUs in view", *socket);
  return fmt::format("Socket {}: {}, CPUs {}", *socket,
                     count_of(std::ranges::count(machine.cores, *socket, &Core::socket), "core"),
                     format_ranges(cpus));
}

// Only what is known, and only what the socket's heading does not say.
Row card_branch(const Machine& machine, const Gpu& gpu, const GpuStatus& status) {
  Row row{fmt::format("  +- GPU {}", gpu.index)};
  const auto add_column = [&](const std::string& text, auto member) {
    const auto is_known = [&](const Gpu& other) { return other.*member != Gpu().*member; };
    if (std::ranges::any_of(machine.gpus, is_known)) row.emplace_back(text);
  };
  add_column(gpu.model, &Gpu::model);
  add_column(gpu.architecture, &Gpu::architecture);
  add_column(gpu.memory ? format_size(*gpu.memory) : "", &Gpu::memory);
  add_column(gpu.bus_id, &Gpu::bus_id);
  if (gpu.socket && !gpu.near_cpus.empty() && gpu.near_cpus != cpus_of_socket(machine, *gpu.socket)) {
    row.emplace_back("near CPUs " + format_ranges(gpu.near_cpus));
  }
  if (!status.problem.empty()) row.emplace_back(status.problem, Colour::Red);
  return row;
}

std::string socket_tree(const Snapshot& snapshot, std::optional<int> socket) {
  const auto& machine = snapshot.machine;
  std::vector<Row> cards;
  for (const auto& gpu : machine.gpus) {
    if (gpu.socket == socket) cards.push_back(card_branch(machine, gpu, snapshot.status[gpu.index]));
  }
  if (!socket && cards.empty()) return "";
  return paint(socket_heading(machine, socket), Colour::Bold) + '\n' + format_table({}, cards);
}

bool is_unknown(const Link& link) {
  return link == Link();
}

bool has_unknown_link(const Machine& machine) {
  // A card's link to itself is blank too.
  return std::ranges::any_of(machine.links,
                             [](const auto& links) { return std::ranges::count_if(links, is_unknown) > 1; });
}

Cell link_cell(const Link& link) {
  switch (class_of(link)) {
    case LinkClass::NvLink:
      return {link.nvlinks > 1 ? fmt::format("NV{}", link.nvlinks) : "NV", Colour::Green};
    case LinkClass::P2p: return {"P2P", Colour::Green};
    case LinkClass::SameSocket: return {"near", Colour::Yellow};
    case LinkClass::Far: break;
  }
  return {is_unknown(link) ? "?" : "far", Colour::Dim};
}

std::string link_matrix(const Machine& machine) {
  Words headings{"Links"};
  std::vector<Row> rows;
  for (const auto& gpu : machine.gpus) {
    headings.push_back(std::to_string(gpu.index));
    auto& row = rows.emplace_back(Row{fmt::format("GPU {}", gpu.index)});
    for (const auto& other : machine.gpus) {
      row.push_back(other.index == gpu.index ? Cell("-") : link_cell(machine.links[gpu.index][other.index]));
    }
  }
  return format_table(headings, rows);
}

std::string name_groups(const std::vector<Cards>& groups) {
  Words names;
  for (const auto& group : groups) names.push_back(fmt::format("{{{}}}", format_ranges(group)));
  if (names.size() > most_groups_named) {
    names.resize(most_groups_named);
    names.push_back(fmt::format("{} more groups", groups.size() - most_groups_named));
  }
  if (names.size() == 1) return "GPUs " + format_ranges(groups[0]);
  return fmt::format("Within each of {} and {}, the cards", fmt::join(names.begin(), names.end() - 1, ", "),
                     names.back());
}

// These are the groups that the scheduler chooses among. Each is named once, under its own class.
std::string teamwork(const Machine& machine) {
  constexpr std::array<std::pair<LinkClass, std::string_view>, 3> abilities{{
      {LinkClass::NvLink, "are joined by NVLink (NV), the fastest link for a multi-GPU job."},
      {LinkClass::P2p, "can all reach each other's memory directly (P2P), which suits a multi-GPU job."},
      {LinkClass::SameSocket,
       "share a socket (near), but some of their data goes through main memory, which is slower."},
  }};
  const Cards all = numbers_below(machine.gpus.size());
  const LinkedGroups linked(machine);
  std::string text;
  for (const auto& [link, ability] : abilities) {
    auto groups = linked.within(all, link, 2);
    std::erase_if(groups, [&](const Cards& group) { return weakest_link(machine, group) != link; });
    if (!groups.empty()) text += bullet(fmt::format("{} {}", name_groups(groups), ability));
  }
  if (weakest_link(machine, all) != LinkClass::Far) return text;
  return text + bullet(fmt::format("{} {}", text.empty() ? "Every pair" : "Every other pair",
                                   has_unknown_link(machine)
                                       ? "counts as far apart, though its link may be unknown (?)."
                                       : "is far apart, and does better on separate jobs."));
}

}  // namespace

std::string draw_machine(const Snapshot& snapshot) {
  const auto& machine = snapshot.machine;
  auto text = machine_heading(machine) + '\n';
  for (const int socket : sockets_of(machine)) text += socket_tree(snapshot, socket);
  text += socket_tree(snapshot, std::nullopt);

  if (machine.gpus.size() > 1) {
    text += fmt::format("\n{}\n{}\n{}", link_matrix(machine),
                        paint("Which cards can work together", Colour::Bold), teamwork(machine));
  }
  if (!machine.driver_problem.empty()) {
    text += fmt::format("\nNo GPUs: {}.\n`gpuq topo demo` shows a simulated machine that has some.\n",
                        printable(machine.driver_problem));
  }
  if (!machine.notes.empty())
    text += fmt::format("\n{}\n", paint("What the description leaves open", Colour::Bold));
  for (const auto& note : machine.notes) text += bullet(note);
  return text;
}

}  // namespace gpuq::cli
