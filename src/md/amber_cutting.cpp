#include "md/amber_cutting.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gpuq::md::amber {
namespace {

// A setting of &cntrl that is in the way unless it is zero.
struct Obstacle {
  std::string_view setting;
  std::string_view harm;
};

constexpr std::string_view loses_titration =
    "the states of the titrating residues are not in the restart file";
constexpr std::string_view loses_weights = "its log of weights would not match the frames";

constexpr auto obstacles = std::to_array<Obstacle>({
    {"imin", "an analysis of a trajectory has no restart file"},
    {"jar", "the pull would begin again, and its work be counted from zero"},
    {"numexchg", "replicas would have to stop at the same exchange"},
    {"icfe", "dV/dl is read from mdout, which would lack or repeat the rows around each cut"},
    {"ifmbar", "MBAR's energies are read from mdout, which would lack or repeat the rows around each cut"},
    {"igamd", "the boost's statistics are not in the restart file"},
    {"iamd", loses_weights},
    {"scaledmd", loses_weights},
    {"icnstph", loses_titration},
    {"iphmd", loses_titration},
    {"icnste", loses_titration},
    {"plumed", "PLUMED's bias is not in the restart file"},
    {"infe", "the bias and its schedule are not in the restart file"},
    {"isgld", "the guiding averages are not in the restart file"},
    {"itgtmd", "the target's schedule and its reference are not in the restart file"},
    {"iemap", "the positions of the maps are not in the restart file"},
    {"ipol", "the induced dipoles are not in the restart file"},
    {"ipimd", "the beads and their thermostats are not in the restart file"},
    {"ineb", "the images would have to stop at the same step"},
    {"ievb", "its own output would be overwritten"},
    {"irism", "the solvent's earlier solutions are not in the restart file"},
    {"ramdint", "the direction of the random force is not in the restart file"},
    {"efphase", "the field would jump back to its first phase"},
    {"effreq", "the field would jump back to its first phase"},
    {"timlim", "Amber would end by its own clock, and the script go on from an unfinished stage"},
});

constexpr std::string_view wraps_restrained =
    "the restart file holds wrapped molecules, "
    "so a restrained one could jump by the width of the box (use iwrap=0, and wrap in cpptraj)";

bool is_set(const Namelist& list, std::string_view setting) {
  return list.real(setting).value_or(0) != 0;
}

bool wraps(const Namelist& control) {
  return is_set(control, "iwrap") && is_periodic(control);
}

std::string obstacle_at(const Namelist& list, std::string_view name, std::string_view harm) {
  const auto& setting = *list.find(name);
  return fmt::format("{}={} ({}, line {}): {}", name, printable(setting.value), list.source, setting.line,
                     harm);
}

std::optional<std::string> obstacle_in_control(const Namelist& control) {
  for (const auto& [setting, harm] : obstacles) {
    if (is_set(control, setting)) return obstacle_at(control, setting, harm);
  }
  // Berendsen's, Andersen's, Langevin's and Bussi's thermostats have no memory.
  if (const auto thermostat = control.whole("ntt"); thermostat > 3 && thermostat != 11)
    return obstacle_at(control, "ntt", "this thermostat's own variables are not in the restart file");
  if (is_set(control, "ntr") && is_set(control, "ntp")) {
    return obstacle_at(control, "ntr",
                       "under constant pressure Amber scales the reference positions with the box, "
                       "and they would jump back to those of -ref");
  }
  if (is_set(control, "ntr") && wraps(control)) return obstacle_at(control, "iwrap", wraps_restrained);
  if (control.whole("ntxo") == 0)
    return obstacle_at(control, "ntxo", "gpuq cannot check such a restart file");
  return std::nullopt;
}

// A condition that names no step holds throughout, at its first value.
std::optional<std::string> obstacle_in_conditions(const Input& input) {
  for (const auto& list : input.namelists()) {
    if (list.name != "wt") continue;
    const auto type = lower_case(list.text("type").value_or(""));
    if (type == "end") break;
    if (type != "dumpfreq" && (list.whole("istep1") > 1 || is_set(list, "istep2")))
      return "&wt " + obstacle_at(list, list.find("istep2") != nullptr ? "istep2" : "istep1",
                                  "steps count from zero in each segment, so its schedule would begin again");
    if (type.ends_with("ave") || type.ends_with("avi"))
      return "&wt " + obstacle_at(list, "type", "time-averaged restraints would forget their past");
  }
  return std::nullopt;
}

std::optional<std::string> obstacle_in_restraints(const Namelist& control, std::span<const Namelist> lists) {
  for (const auto& list : lists) {
    if (list.name != "rst" || list.settings.empty()) continue;
    if (wraps(control)) return obstacle_at(control, "iwrap", wraps_restrained);
    for (const auto* setting : {"ifvari", "nstep1", "nstep2"}) {
      if (is_set(list, setting))
        return obstacle_at(list, setting,
                           "steps count from zero in each segment, so the restraint would too");
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> obstacle_to_cutting(const Input& input, const Path& folder) {
  if (auto obstacle = obstacle_in_control(input.control())) return obstacle;
  if (!is_set(input.control(), "nmropt")) return std::nullopt;
  if (auto obstacle = obstacle_in_conditions(input)) return obstacle;
  if (const auto file = input.redirection("disang"))
    return obstacle_in_restraints(input.control(), namelists_in(read_restraints(folder / *file), *file));
  return obstacle_in_restraints(input.control(), input.namelists());
}

bool is_periodic(const Namelist& control) {
  return control.whole("ntb").value_or(is_set(control, "igb") ? 0 : 1) > 0;
}

}  // namespace gpuq::md::amber
