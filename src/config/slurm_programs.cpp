#include "config/slurm_programs.h"

#include <algorithm>
#include <vector>

#include "os/environment.h"
#include "os/error.h"
#include "os/spawn.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

// The links of another installation of gpuq are no more Slurm than this one's are.
bool is_gpuq(const Path& program) {
  std::error_code error;
  return equivalent(program, os::this_program, error) || canonical(program, error).filename() == "gpuq";
}

std::optional<Path> slurm_conf() {
  if (const auto named = os::variable("SLURM_CONF")) return *named;
  std::vector<Path> places{"/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf",
                           "/run/slurm/conf/slurm.conf"};
  std::error_code error;
  // A Slurm built from source keeps it under its prefix.
  if (const auto sbatch = find_slurm_program("sbatch"))
    places.push_back(canonical(*sbatch, error).parent_path().parent_path() / "etc/slurm.conf");
  const auto found = std::ranges::find_if(places, [&](const Path& place) { return exists(place, error); });
  return found == places.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

std::optional<Path> find_slurm_program(const std::string& name) {
  // Jobs' scripts often set PATH afresh.
  const auto folders = os::variable("PATH").value_or("") + ":/usr/local/bin:/usr/bin";
  for (const auto folder : split(folders, ':')) {
    if (!folder.starts_with('/')) continue;
    if (auto found = os::find_program(name, folder, "/"); found && !is_gpuq(*found)) return found;
  }
  return std::nullopt;
}

Path slurm_program(const std::string& name) {
  const auto found = find_slurm_program(name);
  if (!found) {
    fail(
        "Slurm's own `{}` is not on PATH. "
        "Load its module, or set GPUQ_BACKEND=local to run jobs on this machine.",
        name);
  }
  return *found;
}

bool has_slurm_configuration() {
  return os::variable("SLURM_CONF_SERVER") || slurm_conf();
}

std::optional<std::string> slurm_cluster_name() {
  const auto text = os::try_read_file(slurm_conf().value_or("")).value_or("");
  for (const auto line : split(text, '\n')) {
    const auto parts = split(line.substr(0, line.find('#')), '=');
    if (parts.size() == 2 && lower_case(trim(parts[0])) == "clustername") return lower_case(trim(parts[1]));
  }
  return std::nullopt;
}

}  // namespace gpuq
