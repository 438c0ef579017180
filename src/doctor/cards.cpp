#include "doctor/cards.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "job/indices.h"
#include "machine/compute_mode.h"
#include "os/file.h"
#include "schedule/linked_groups.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::doctor {
namespace {

std::string as_sentence(std::string text) {
  return capitalised(std::move(text)) + '.';
}

std::string gpus_text(const Cards& cards) {
  return fmt::format("GPU{} {}", cards.size() == 1 ? "" : "s", format_ranges(cards));
}

Cards cards_where(const Snapshot& snapshot, const std::function<bool(const GpuStatus&)>& holds) {
  Cards cards;
  for (const auto& gpu : snapshot.machine.gpus) {
    if (holds(snapshot.status.at(gpu.index))) cards.push_back(gpu.index);
  }
  return cards;
}

Check check_driver(const Snapshot& snapshot, bool hardware_present) {
  const auto& machine = snapshot.machine;
  if (machine.simulated()) {
    return {"driver", Verdict::Advice,
            fmt::format("The machine is simulated ({}), so no driver or card was checked.", machine.source),
            "Unset GPUQ_MACHINE to check the real one."};
  }
  if (!machine.gpus.empty()) {
    const auto cuda = snapshot.cuda_version.empty() ? "" : ", for CUDA up to " + snapshot.cuda_version;
    return {"driver", Verdict::Fine,
            fmt::format("NVIDIA's driver {}{}, has {}.",
                        snapshot.driver_version.empty() ? "(version unknown)" : snapshot.driver_version, cuda,
                        count_of(machine.gpus.size(), "GPU"))};
  }
  // The probe words its trouble as "cause; fix".
  const auto& problem = machine.driver_problem;
  if (!hardware_present && problem.find("not installed") != std::string::npos) {
    return {"driver", Verdict::Advice, "There is no NVIDIA card or driver here, so only CPU jobs can run.",
            "In a container, pass the GPUs in. To try gpuq without any, set GPUQ_MACHINE=demo."};
  }
  const auto cut = problem.rfind("; ");
  return {"driver", Verdict::Problem, as_sentence(problem.substr(0, cut)),
          cut == std::string::npos ? "See what `nvidia-smi` and `sudo dmesg` say; a reboot may be needed."
                                   : as_sentence(problem.substr(cut + 2))};
}

// The probe puts a command that cures a card, if there is one, in brackets after the problem.
Check check_sick_card(int index, const std::string& problem) {
  constexpr std::string_view opening = " (`nvidia-smi ";
  const auto start = problem.find(opening);
  Check check{"card", Verdict::Problem,
              fmt::format("GPU {} {}, and gets no jobs.", index, problem.substr(0, start))};
  if (start != std::string::npos) {
    const auto rest = problem.substr(start + opening.size());
    check.fix = fmt::format("Run `sudo nvidia-smi -i {} {}`.", index, rest.substr(0, rest.find('`')));
  } else if (problem.find("closed") != std::string::npos) {
    check.fix = "Have an administrator open its /dev/nvidia file to you.";
  } else {
    check.fix = "Look for Xid errors in `sudo dmesg`, check the card's power and cooling, and reboot.";
  }
  return check;
}

void check_persistence(const Snapshot& snapshot, Checks& checks) {
  const auto off = cards_where(snapshot, [](const GpuStatus& card) { return card.persistence == false; });
  const auto on = cards_where(snapshot, [](const GpuStatus& card) { return card.persistence == true; });
  if (!off.empty()) {
    checks.push_back({"persistence", Verdict::Advice,
                      fmt::format("Persistence mode is off on {}, "
                                  "so a program may wait seconds for the driver to set a card up.",
                                  gpus_text(off)),
                      "Run `sudo nvidia-smi -pm 1`. To keep it through reboots, have nvidia-persistenced "
                      "started with --persistence-mode."});
  } else if (!on.empty()) {
    checks.push_back(
        {"persistence", Verdict::Fine, fmt::format("Persistence mode is on for {}.", gpus_text(on))});
  }
}

void check_compute_mode(const Snapshot& snapshot, Checks& checks) {
  const auto in_mode = [&](std::string_view mode) {
    return cards_where(snapshot, [&](const GpuStatus& card) { return card.compute_mode == mode; });
  };
  if (const auto exclusive = in_mode(exclusive_process_mode); !exclusive.empty()) {
    checks.push_back({"compute-mode", Verdict::Advice,
                      fmt::format("The compute mode of {} allows one process, "
                                  "so a run that puts several ranks on a card fails.",
                                  gpus_text(exclusive)),
                      fmt::format("gpuq keeps jobs apart without it: `sudo nvidia-smi -i {} -c DEFAULT`.",
                                  fmt::join(exclusive, ","))});
  } else if (const auto shared = in_mode("default"); !shared.empty()) {
    checks.push_back(
        {"compute-mode", Verdict::Fine,
         fmt::format("The compute mode of {} lets a job's ranks share a card.", gpus_text(shared))});
  }
}

Check check_links(const Machine& machine) {
  const Cards all = numbers_below(machine.gpus.size());
  const LinkedGroups linked(machine);
  const auto groups = linked.within(all, LinkClass::P2p, 2);
  if (groups.empty()) {
    return {
        "p2p", Verdict::Advice,
        "No two cards can reach each other's memory (P2P), so a run on several may be slower than on one.",
        "Give each run one card; `gpuq farm` keeps several busy. Recent GeForce cards have no P2P at all. "
        "Others need slots of one CPU, and may need the IOMMU and ACS turned off in the firmware."};
  }
  constexpr std::size_t most_named = 8;
  Words names;
  std::size_t largest = 0;
  for (const auto& group : groups) {
    largest = std::max(largest, group.size());
    if (names.size() < most_named) names.push_back(fmt::format("{{{}}}", format_ranges(group)));
  }
  if (largest == all.size())
    return {"p2p", Verdict::Fine, "Every card can reach every other's memory (P2P)."};
  return {"p2p", Verdict::Fine,
          fmt::format("P2P works within {}{}. A run on more than {} cards goes without; see `gpuq topo`.",
                      fmt::join(names, ", "), groups.size() > most_named ? " and others" : "", largest)};
}

}  // namespace

bool has_nvidia_hardware() {
  std::error_code no_bus;
  return std::ranges::any_of(std::filesystem::directory_iterator("/sys/bus/pci/devices", no_bus),
                             [](const Path& device) {
                               return os::try_read_file(device / "vendor") == "0x10de\n" &&
                                      os::try_read_file(device / "class").value_or("").starts_with("0x03");
                             });
}

Checks check_cards(const Snapshot& snapshot, bool hardware_present) {
  Checks checks{check_driver(snapshot, hardware_present)};
  for (const int index : cards_where(snapshot, [](const GpuStatus& card) { return !card.problem.empty(); }))
    checks.push_back(check_sick_card(index, snapshot.status[index].problem));
  check_persistence(snapshot, checks);
  check_compute_mode(snapshot, checks);
  if (snapshot.machine.gpus.size() > 1) checks.push_back(check_links(snapshot.machine));
  return checks;
}

}  // namespace gpuq::doctor
