#pragma once

// The MPI libraries, and the launchers that start their programs.

#include <optional>
#include <string>
#include <string_view>

#include "os/environment.h"
#include "os/file.h"

namespace gpuq::md {

enum class Mpi { Unknown, OpenMpi, Mpich, Mvapich, Intel };

// "Open MPI", "MPICH", "MVAPICH2", "Intel MPI" or "MPI".
std::string_view name_of(Mpi mpi);

// Left alone, a launcher that sees Slurm's or LSF's variables calls their remote starter, counts their
// slots, and pins every job's ranks from core 0 up, whatever cores the job was given. These variables stop
// that. For an unknown MPI, they are those of all the others.
os::Environment mpi_settings(Mpi mpi);

// Those of them that concern slots and pinning, for any MPI.
os::Environment mpi_placement_settings();

// These hide a real scheduler's list of nodes, which may name other hosts, or this one by another name.
os::Environment one_host_settings(Mpi mpi);

struct MpiLibrary {
  Mpi mpi = Mpi::Unknown;
  Path file{};  // Empty if the loader cannot find it.
};

// From what `ldd` prints of a program. Nothing if it lists no MPI.
std::optional<MpiLibrary> mpi_library_in(std::string_view listing);

struct MpiLauncher {
  Mpi mpi = Mpi::Unknown;
  Path program{};
  std::string version{};  // Empty if unknown.
};

// From what it prints for --version.
MpiLauncher read_mpi_launcher(const Path& program, std::string_view answer);

// Under another MPI's launcher, every rank runs the whole simulation by itself. True if either is unknown.
bool can_start(Mpi launcher, Mpi library);

// One that can start the library's programs, from beside the library or else on PATH; with no library, the
// first on PATH.
std::optional<MpiLauncher> find_mpi_launcher(const std::optional<MpiLibrary>& library = std::nullopt);

}  // namespace gpuq::md
