#include "md/mpi.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "md/asking.h"
#include "md/phrases.h"

namespace gpuq::md {
namespace {

struct MpiSetting {
  Mpi mpi;
  const char* name;
  const char* value;
};

// Open MPI 4 reads OMPI_MCA, and version 5 PRTE_MCA.
constexpr auto local_start_table = std::to_array<MpiSetting>({
    {Mpi::Mpich, "HYDRA_LAUNCHER", "fork"},
    {Mpi::Mvapich, "HYDRA_LAUNCHER", "fork"},
    {Mpi::Intel, "I_MPI_HYDRA_BOOTSTRAP", "fork"},
    {Mpi::OpenMpi, "OMPI_MCA_plm", "^slurm,lsf"},
    {Mpi::OpenMpi, "PRTE_MCA_plm", "^slurm,lsf"},
});

constexpr auto placement_table = std::to_array<MpiSetting>({
    {Mpi::Mvapich, "MV2_ENABLE_AFFINITY", "0"},
    {Mpi::Intel, "I_MPI_PIN", "0"},
    {Mpi::OpenMpi, "OMPI_MCA_hwloc_base_binding_policy", "none"},
    {Mpi::OpenMpi, "OMPI_MCA_rmaps_base_oversubscribe", "1"},
    {Mpi::OpenMpi, "PRTE_MCA_hwloc_default_binding_policy", "none"},
    {Mpi::OpenMpi, "PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
});

constexpr auto one_host_table = std::to_array<MpiSetting>({
    {Mpi::Mpich, "HYDRA_RMK", "user"},
    {Mpi::Mvapich, "HYDRA_RMK", "user"},
    {Mpi::OpenMpi, "OMPI_MCA_ras", "^slurm,lsf"},
    {Mpi::OpenMpi, "PRTE_MCA_ras", "^slurm,lsf"},
});

os::Environment settings_for(Mpi mpi, std::span<const MpiSetting> table) {
  os::Environment settings;
  for (const auto& setting : table) {
    if (mpi == Mpi::Unknown || mpi == setting.mpi) settings.emplace(setting.name, setting.value);
  }
  return settings;
}

// MVAPICH2's mpirun_rsh is left out: it starts ranks through ssh, beyond the reach of the job's limits and
// signals. MVAPICH2 has an mpiexec too.
constexpr auto launcher_names =
    std::to_array({"mpirun", "mpiexec", "mpiexec.hydra", "mpirun.openmpi", "mpirun.mpich"});

// MPICH's relatives share its library's name and its launcher, so their folders must tell them apart.
Mpi relative_of_mpich(std::string_view text) {
  const auto lower = lower_case(text);
  if (mentions(lower, {"mvapich"})) return Mpi::Mvapich;
  return mentions(lower, {"/impi/", "oneapi/mpi/", "intel(r) mpi"}) ? Mpi::Intel : Mpi::Mpich;
}

Mpi mpi_of_library(std::string_view name, std::string_view file) {
  if (name.starts_with("libmpich") || name == "libmpi.so.12") return relative_of_mpich(file);
  return name == "libmpi.so.40" || name == "libmpi.so.20" ? Mpi::OpenMpi : Mpi::Unknown;
}

std::string first_version_in(std::string_view text) {
  for (const auto word : words_in(text)) {
    if (std::isdigit(static_cast<unsigned char>(word.front())) != 0) return std::string(word);
  }
  return "";
}

// The library's own bin folder comes first. Intel's library is two levels down, in lib/release.
std::vector<Path> launcher_folders(const std::optional<MpiLibrary>& library) {
  std::vector<Path> folders;
  if (library && !library->file.empty()) {
    const auto prefix = library->file.lexically_normal().parent_path().parent_path();
    folders.push_back(prefix / "bin");
    if (library->mpi == Mpi::Intel) folders.push_back(prefix.parent_path() / "bin");
  }
  const auto path = search_path();
  for (const auto folder : split(path, ':')) folders.emplace_back(folder);
  return folders;
}

}  // namespace

std::string_view name_of(Mpi mpi) {
  constexpr auto names =
      std::to_array<std::string_view>({"MPI", "Open MPI", "MPICH", "MVAPICH2", "Intel MPI"});
  return names.at(static_cast<std::size_t>(mpi));
}

os::Environment mpi_settings(Mpi mpi) {
  auto settings = settings_for(mpi, local_start_table);
  settings.merge(settings_for(mpi, placement_table));
  return settings;
}

os::Environment mpi_placement_settings() {
  return settings_for(Mpi::Unknown, placement_table);
}

os::Environment one_host_settings(Mpi mpi) {
  return settings_for(mpi, one_host_table);
}

std::optional<MpiLibrary> mpi_library_in(std::string_view listing) {
  for (const auto line : split(listing, '\n')) {
    // "libmpi.so.40 => /usr/lib/libmpi.so.40 (0x7f92c8ac1000)", or "libmpi.so.40 => not found".
    const auto arrow = line.find(" => ");
    const auto name = trim(line.substr(0, arrow));
    if (arrow == std::string_view::npos ||
        !(name.starts_with("libmpi.so") || name.starts_with("libmpich.so")))
      continue;
    auto file = line.substr(arrow + 4);
    file = file.starts_with('/') ? file.substr(0, file.rfind(" (")) : "";
    return MpiLibrary{mpi_of_library(name, file), file};
  }
  return std::nullopt;
}

MpiLauncher read_mpi_launcher(const Path& program, std::string_view answer) {
  MpiLauncher launcher{.program = program};
  if (mentions(answer, {"Open MPI", "OpenRTE"})) launcher.mpi = Mpi::OpenMpi;
  if (mentions(answer, {"HYDRA", "Intel(R) MPI"}))
    launcher.mpi = relative_of_mpich(program.native() + std::string(answer));
  if (launcher.mpi != Mpi::Unknown) launcher.version = first_version_in(answer);
  return launcher;
}

bool can_start(Mpi launcher, Mpi library) {
  if (launcher == Mpi::Unknown || library == Mpi::Unknown) return true;
  return (launcher == Mpi::OpenMpi) == (library == Mpi::OpenMpi);
}

std::optional<MpiLauncher> find_mpi_launcher(const std::optional<MpiLibrary>& library) {
  for (const auto& folder : launcher_folders(library)) {
    for (const char* name : launcher_names) {
      const auto program = os::find_program(name, folder.native(), {});
      if (!program) continue;
      auto launcher = read_mpi_launcher(*program, ask({*program, "--version"}).value_or(""));
      if (!library || can_start(launcher.mpi, library->mpi)) return launcher;
    }
  }
  return std::nullopt;
}

}  // namespace gpuq::md
