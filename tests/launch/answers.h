#pragma once

// What builds that cannot be installed here say of themselves, cut down to the lines that matter.

#include <string_view>

namespace gpuq::test::answers {

inline constexpr std::string_view gromacs_cuda =
    "GROMACS version:    2023.3\nMPI library:        thread_mpi\nGPU support:        CUDA\n";
inline constexpr std::string_view gromacs_cuda_mpi =
    "GROMACS version:     2025.1-conda_forge\nMPI library:         MPI (GPU-aware: CUDA)\n"
    "GPU support:         CUDA\n";
inline constexpr std::string_view gromacs_cpu =
    "GROMACS version:    2022.5\nMPI library:        thread_mpi\nGPU support:        disabled\n";
inline constexpr std::string_view gromacs_cpu_mpi =
    "GROMACS version:    2022.5\nMPI library:        MPI\nGPU support:        disabled\n";
inline constexpr std::string_view gromacs_4 =
    "Gromacs version:    VERSION 4.6.7\nMPI library:        thread_mpi\nGPU support:        enabled\n";
inline constexpr std::string_view gromacs_2016_mpi =
    "GROMACS version:    2016.4\nMPI library:        MPI\nGPU support:        CUDA\n";

inline constexpr std::string_view lammps_gpu =
    "\nLarge-scale Atomic/Molecular Massively Parallel Simulator - 2 Aug 2023 - Update 3\n\n"
    "MPI v3.1: Open MPI v4.1.4\n\nGPU package API: CUDA\nKOKKOS package API: OpenMP Serial\n\n"
    "Installed packages:\n\nGPU KOKKOS KSPACE\n\nList of individual style options\n";
inline constexpr std::string_view lammps_kokkos =
    "\nMPI v4.0: MPICH Version: 4.0.2\n\nKOKKOS package API: CUDA Serial\n\n"
    "Installed packages:\n\nKOKKOS KSPACE\n\nList of individual style options\n";
inline constexpr std::string_view lammps_both_serial =
    "\nMPI v1.0: LAMMPS MPI STUBS\n\nGPU package API: OpenCL\nKOKKOS package API: HIP\n\n"
    "Installed packages:\n\nGPU\nKOKKOS\n";
inline constexpr std::string_view lammps_cpu =
    "\nMPI v3.1: Open MPI v4.1.4\n\nKOKKOS package API: OpenMP\n\nInstalled packages:\n\nKOKKOS OPENMP\n";

inline constexpr std::string_view namd_3 = "Info: NAMD 3.0.1 for Linux-x86_64-multicore-CUDA\n";
inline constexpr std::string_view namd_2_verbs = "Info: NAMD 2.14 for Linux-x86_64-verbs-smp-CUDA\n";
inline constexpr std::string_view namd_cpu = "Info: NAMD 2.14 for Linux-x86_64-multicore\n";
inline constexpr std::string_view namd_cpu_mpi = "Info: NAMD 2.14 for Linux-x86_64-MPI\n";

}  // namespace gpuq::test::answers
