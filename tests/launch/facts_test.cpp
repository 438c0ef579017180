// What is learnt of builds, launchers and the scheduler's terms.

#include <fmt/core.h>

#include "launch/answers.h"
#include "launch/terms.h"
#include "md/asking.h"
#include "md/build.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

std::string build_text(const md::Build& build) {
  const auto known = [](std::optional<bool> fact) { return fact ? fmt::format("{}", *fact) : "?"; };
  return fmt::format("{}|gpu {}|{}|mpi {}", build.version, known(build.gpu), build.gpu_support,
                     known(build.mpi));
}

TEST(Builds, AreReadFromAnswersAndPaths) {
  struct Row {
    const char* program;
    std::string_view answer;
    const char* facts;
  };
  for (const auto& [program, answer, facts] : std::vector<Row>{
           {"mdrun", answers::gromacs_4, "4.6.7|gpu true|CUDA|mpi false"},
           {"mdrun", answers::gromacs_cuda_mpi, "2025.1|gpu true|CUDA|mpi true"},
           {"mdrun_mpi", "Segmentation fault", "|gpu ?||mpi true"},
           {"lmp", answers::lammps_gpu, "2 Aug 2023 - Update 3|gpu true|GPU package (CUDA)|mpi true"},
           {"lmp", answers::lammps_both_serial, "|gpu true|GPU package (OpenCL), KOKKOS (HIP)|mpi false"},
           {"lmp", answers::lammps_cpu, "|gpu false||mpi true"},
           {"lmp", "Installed packages:\nKOKKOS\n", "|gpu ?||mpi ?"},
           {"lmp_kokkos_cuda_mpi", "Installed packages:\nKOKKOS\n", "|gpu true|KOKKOS|mpi true"},
           {"namd3", answers::namd_3, "3.0.1|gpu true|CUDA|mpi false"},
           {"namd2", "FATAL ERROR: CUDA error cudaGetDeviceCount", "|gpu true|CUDA|mpi false"},
           {"/apps/namd/ibverbs-smp-cuda/2013/namd2", "", "|gpu true|CUDA|mpi false"},
           {"/cuda/pmemd.MPI", "", "|gpu false||mpi true"},
           {"pmemd.hip_SPFP", "", "|gpu true|HIP|mpi false"},
       }) {
    md::Build build{.program = program};
    md::engine_of({program}, ".")->read_build(answer, build);
    EXPECT_EQ(build_text(build), facts) << program << ' ' << answer;
  }
}

TEST(Engines, OfGromacsToolsOnlyMdrunIsARun) {
  EXPECT_NE(md::engine_of({"gmx", "-quiet", "mdrun", "-deffnm", "help"}, "."), nullptr);
  EXPECT_EQ(md::engine_of({"gmx", "help", "mdrun"}, "."), nullptr);
  EXPECT_EQ(md::engine_of({"gmx", "grompp"}, "."), nullptr);
}

TEST(Builds, OfInstalledEnginesAreLearntByAsking) {
  const auto threads = md::locate("gmx");
  const auto ranks = md::locate("gmx_mpi");
  const auto lammps = md::locate("lmp");
  if (!threads || !ranks || !lammps) GTEST_SKIP() << "needs gmx, gmx_mpi and lmp";
  const auto* gromacs = md::engine_named("gromacs");
  EXPECT_THAT(md::installed_programs(*gromacs), testing::IsSupersetOf({*threads, *ranks}));
  EXPECT_THAT(build_text(md::inspect_build(gromacs, *threads)),
              testing::MatchesRegex(R"(20[0-9.]+\|gpu (true|false)\|.*\|mpi false)"));
  EXPECT_THAT(build_text(md::inspect_build(md::engine_named("lammps"), *lammps)),
              testing::MatchesRegex(R"([0-9]+ [A-Z][a-z]+ 20.*\|gpu (true|false)\|.*\|mpi (true|false))"));
  const auto library = md::inspect_build(gromacs, *ranks).library;
  ASSERT_TRUE(library);
  EXPECT_NE(md::find_mpi_launcher(library).value().version, "");
}

TEST(MpiFacts, ALibraryIsKnownByItsNameAndFolder) {
  for (const auto& [listing, mpi] : std::map<std::string, md::Mpi>{
           {"\tlibmpi_cxx.so.40 => /a/b (0x1)\n\tlibmpi.so.40 => not found\n", md::Mpi::OpenMpi},
           {"\tlibmpich.so.12 => /lib/libmpich.so.12 (0x1)", md::Mpi::Mpich},
           {"\tlibmpi.so.12 => /opt/MVAPICH2/2.3/lib/libmpi.so.12 (0x1)", md::Mpi::Mvapich},
           {"\tlibmpi.so.12 => /opt/intel/oneapi/mpi/2021.9/lib/release/libmpi.so.12 (0x1)", md::Mpi::Intel},
           {"\tlibmpi.so.1 => /lib/libmpi.so.1 (0x1)", md::Mpi::Unknown},
       }) {
    EXPECT_EQ(md::mpi_library_in(listing).value().mpi, mpi) << listing;
  }
  EXPECT_EQ(md::mpi_library_in("libmpi.so.40 => /my apps/libmpi.so.40 (0x1)").value().file,
            "/my apps/libmpi.so.40");
  EXPECT_FALSE(md::mpi_library_in("\tlibc.so.6 => /lib/libc.so.6 (0x1)\n\tstatically linked"));
}

TEST(MpiFacts, ALauncherIsKnownByItsAnswer) {
  const auto read = [](const char* program, const char* answer) {
    const auto launcher = md::read_mpi_launcher(program, answer);
    return fmt::format("{} {}", name_of(launcher.mpi), launcher.version);
  };
  EXPECT_EQ(read("mpiexec", "mpiexec (OpenRTE) 4.1.4\n"), "Open MPI 4.1.4");
  EXPECT_EQ(read("mpiexec", "HYDRA build details:\n  Version:  4.0.2\n"), "MPICH 4.0.2");
  EXPECT_EQ(read("/mvapich2/bin/mpiexec", "HYDRA build details:\n  Version:  3.2.1\n"), "MVAPICH2 3.2.1");
  EXPECT_EQ(read("mpirun", "Intel(R) MPI Library for Linux* OS, Version 2021.9 Build 2"), "Intel MPI 2021.9");
  EXPECT_EQ(read("mpirun", "error 2"), "MPI ");
}

TEST(Terms, ComeFromTheNearestScheduler) {
  const std::vector<std::pair<os::Environment, std::string>> rows{
      {{}, "1 hosts, 0 tasks, 0 CPUs, rank 0 of 1"},
      {{{"LSB_HOSTS", " n1 n1  n1 "}}, "1 hosts, 3 tasks, 3 CPUs, rank 0 of 1"},
      {{{"LSB_HOSTS", "n1 n2 n1"}}, "2 hosts, 3 tasks, 3 CPUs, rank 0 of 1"},
      {{{"LSB_MCPU_HOSTS", "n1 2 n2 2"}}, "2 hosts, 0 tasks, 0 CPUs, rank 0 of 1"},
      {{{"LSB_MCPU_HOSTS", "n1 48 "}}, "1 hosts, 48 tasks, 48 CPUs, rank 0 of 1"},
      {{{"LSB_HOSTS", "n1"}, {"LSB_BIND_CPU_LIST", "0,1"}}, "1 hosts, 1 tasks, 0 CPUs, rank 0 of 1"},
      {{{"LSB_HOSTS", "n1 n1"}, {"GPUQ_FARM_TASK", "1"}}, "1 hosts, 0 tasks, 0 CPUs, rank 0 of 1"},
      {{{"SLURM_NTASKS", "2"}, {"SLURM_CPUS_PER_TASK", "3"}, {"SLURM_CPUS_ON_NODE", "8"}},
       "1 hosts, 2 tasks, 6 CPUs, rank 0 of 1"},
      {{{"SLURM_JOB_NUM_NODES", "2"}, {"SLURM_STEP_NUM_NODES", "1"}, {"SLURM_NTASKS", "x"}},
       "1 hosts, 0 tasks, 0 CPUs, rank 0 of 1"},
      {{{"SLURM_STEP_NUM_TASKS", "4"}, {"SLURM_PROCID", "3"}}, "1 hosts, 0 tasks, 0 CPUs, rank 3 of 4"},
      {{{"SLURM_STEP_NUM_TASKS", "4"}, {"SLURM_PTY_PORT", "1"}}, "1 hosts, 0 tasks, 0 CPUs, rank 0 of 1"},
      {{{"OMPI_COMM_WORLD_SIZE", "2"}, {"OMPI_COMM_WORLD_RANK", "1"}},
       "1 hosts, 0 tasks, 0 CPUs, rank 1 of 2"},
  };
  for (const auto& [environment, expected] : rows) {
    const auto terms = launch::read_terms(environment);
    EXPECT_EQ(fmt::format("{} hosts, {} tasks, {} CPUs, rank {} of {}", terms.hosts, terms.tasks.value_or(0),
                          terms.cpus.value_or(0), terms.rank, terms.ranks),
              expected);
  }
}

}  // namespace
}  // namespace gpuq::test
