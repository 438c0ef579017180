// The exact command for each engine, build and allocation.

#include <fmt/format.h>

#include "launch/answers.h"
#include "md/launch_plan.h"
#include "md/phrases.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

using namespace answers;

struct Case {
  std::string_view command;
  std::string_view answer;  // The program's description of itself.
  md::Seat seat;
  std::string_view planned;
  std::string_view warning{};  // A part of the only one.
  std::optional<std::string> input = "";
};

Words typed(std::string_view line) {
  const auto words = md::words_in(line);
  return {words.begin(), words.end()};
}

md::Subject subject_of(const char* engine, std::string_view command, std::string_view answer) {
  md::Subject subject{.engine = md::engine_named(engine)};
  // A bar stands between the user's launcher and the program.
  const auto parts = split(command, '|');
  if (parts.size() > 1) subject.launcher = typed(parts.front());
  subject.command = typed(parts.back());
  subject.build.program = subject.command.at(0);
  if (subject.engine != nullptr && subject.engine->read_build != nullptr)
    subject.engine->read_build(answer, subject.build);
  return subject;
}

// Without the variables that keep MPI in place.
std::string plan_text(const md::LaunchPlan& plan) {
  std::string text;
  for (const auto& [name, value] : plan.variables) {
    if (!md::mpi_settings(md::Mpi::Unknown).contains(name)) text += fmt::format("{}={} ", name, value);
  }
  return text + fmt::to_string(fmt::join(plan.command, " "));
}

void check(const char* engine, const std::vector<Case>& cases) {
  for (const auto& each : cases) {
    SCOPED_TRACE(fmt::format("{} on {} GPUs", each.command, each.seat.gpus));
    auto subject = subject_of(engine, each.command, each.answer);
    subject.input = each.input;
    auto plan = md::plan_launch(subject, each.seat);
    if (plan.processes > 1) md::start_by({.program = "mpirun"}, each.seat, plan);
    EXPECT_EQ(plan_text(plan), each.planned);
    EXPECT_EQ(plan.warnings.size(), each.warning.empty() ? 0 : 1) << shell_join(plan.warnings);
    EXPECT_THAT(fmt::to_string(fmt::join(plan.warnings, "\n")), HasSubstr(each.warning));
  }
}

const md::Seat no_card{.cpus = 8, .cores = 4};
const md::Seat one_card{.gpus = 1, .cpus = 8, .cores = 4};
const md::Seat linked_pair{.gpus = 2, .p2p = true, .cpus = 16, .cores = 8};
const md::Seat far_pair{.gpus = 2, .p2p = false, .cpus = 16, .cores = 8};
const md::Seat four_cards{.gpus = 4, .p2p = true, .cpus = 64, .cores = 32};

md::Seat with_tasks(int tasks, md::Seat seat) {
  seat.tasks = tasks;
  return seat;
}

md::Seat with_ranks(int ranks, md::Seat seat) {
  seat.ranks = ranks;
  return seat;
}

md::Seat as_one_of(int ranks, md::Seat seat) {
  seat.started = true;
  return with_ranks(ranks, seat);
}

md::Seat with_threads(const char* threads, md::Seat seat) {
  seat.environment["OMP_NUM_THREADS"] = threads;
  return seat;
}

TEST(Plan, Amber) {
  const md::Seat own_card{.gpus = 1, .ranks = 2, .started = true, .gpus_split = true};
  check("amber",
        {
            {"pmemd.cuda -O", "", one_card, "pmemd.cuda -O"},
            {"pmemd.cuda_SPFP -O", "", linked_pair, "pmemd.cuda_SPFP -O", "will use 1 of 2 GPUs"},
            {"pmemd.cuda -O", "", no_card, "pmemd.cuda -O", "is a GPU program, but it has no GPU"},
            {"pmemd.cuda.MPI -O", "", one_card, "pmemd.cuda.MPI -O"},
            {"pmemd.cuda.MPI -O", "", with_tasks(16, linked_pair), "mpirun -np 2 pmemd.cuda.MPI -O"},
            {"pmemd.cuda.MPI -O", "", far_pair, "mpirun -np 2 pmemd.cuda.MPI -O", "no peer-to-peer link"},
            {"pmemd.cuda.MPI", "", {.gpus = 3}, "mpirun -np 3 pmemd.cuda.MPI", "only among 2, 4 or 8"},
            {"pmemd.cuda.MPI", "", with_ranks(16, linked_pair), "mpirun -np 16 pmemd.cuda.MPI",
             "16 ranks share 2 GPUs"},
            {"pmemd.cuda.MPI", "", as_one_of(4, linked_pair), "pmemd.cuda.MPI", "4 ranks share 2 GPUs"},
            {"pmemd.cuda.MPI", "", own_card, "pmemd.cuda.MPI", "sees only its own GPU"},
            {"mpiexec -n 16 | pmemd.cuda.MPI", "", linked_pair, "mpiexec -n 16 pmemd.cuda.MPI",
             "16 ranks share"},
            {"mpiexec | pmemd.cuda.MPI", "", linked_pair, "mpiexec -np 2 pmemd.cuda.MPI"},
            {"mpirun -np 2 --bind-to core | pmemd.cuda.MPI", "", linked_pair,
             "mpirun -np 2 --bind-to core pmemd.cuda.MPI", "stack this job"},
            {"mpirun -np 2 | pmemd.cuda", "", one_card, "mpirun -np 2 pmemd.cuda", "2 separate copies"},
            {"pmemd.cuda.MPI -ng 8", "", far_pair, "mpirun -np 8 pmemd.cuda.MPI -ng 8"},
            {"pmemd.cuda.MPI -ng 2", "", four_cards, "mpirun -np 4 pmemd.cuda.MPI -ng 2"},
            {"pmemd.MPI -O", "", no_card, "mpirun -np 4 pmemd.MPI -O"},
            {"pmemd.MPI -O", "", with_tasks(8, one_card), "mpirun -np 8 pmemd.MPI -O", "it is a CPU program"},
            {"pmemd.MPI -O", "", with_tasks(1, no_card), "mpirun -np 2 pmemd.MPI -O"},
            {"pmemd.MPI -ng 4", "", no_card, "mpirun -np 8 pmemd.MPI -ng 4"},
            {"mpirun -np 2 nice -n 10 | pmemd.cuda.MPI", "", linked_pair,
             "mpirun -np 2 nice -n 10 pmemd.cuda.MPI"},
            {"sander -O", "", with_tasks(8, no_card), "sander -O"},
            {"sander.OMP -O", "", no_card, "OMP_NUM_THREADS=8 sander.OMP -O"},
        });
}

std::string tpr_dump(std::string_view integrator, std::string_view coulomb) {
  return fmt::format(
      "inputrec:\n   integrator = {}\n   coulombtype = {}\n   vdw-type = Cut-off\n   pme-order = 4\n"
      "   free-energy = no\n   energygrp-flags[  0]: 0\n",
      integrator, coulomb);
}

TEST(Plan, GromacsOnGpus) {
  const auto pme = tpr_dump("md", "PME");
  check("gromacs",
        {
            {"gmx mdrun -v", gromacs_cuda, one_card, "gmx mdrun -ntmpi 1 -ntomp 8 -v", "", pme},
            {"gmx -quiet mdrun", gromacs_cuda, with_tasks(8, one_card), "gmx -quiet mdrun -ntmpi 1 -ntomp 8"},
            {"gmx mdrun", gromacs_cuda, linked_pair,
             "GMX_ENABLE_DIRECT_GPU_COMM=1 gmx mdrun -ntmpi 2 -ntomp 8 -nb gpu -pme gpu -npme 1", "", pme},
            {"gmx mdrun", gromacs_cuda, far_pair, "gmx mdrun -ntmpi 2 -ntomp 8", "no peer-to-peer",
             tpr_dump("steep", "PME")},
            {"gmx_mpi mdrun", gromacs_cuda_mpi, one_card, "gmx_mpi mdrun -ntomp 8"},
            {"gmx_mpi mdrun", gromacs_cuda_mpi, four_cards,
             "mpirun -np 4 gmx_mpi mdrun -ntomp 16 -nb gpu -pme gpu -npme 1", "", pme},
            {"gmx_mpi mdrun", gromacs_cuda_mpi, as_one_of(2, linked_pair),
             "gmx_mpi mdrun -ntomp 8 -nb gpu -pme gpu -npme 1", "", pme},
            {"gmx_mpi mdrun", gromacs_cuda_mpi, linked_pair, "mpirun -np 2 gmx_mpi mdrun -ntomp 8", "",
             tpr_dump("md", "Reaction-Field")},
            {"gmx_mpi mdrun", gromacs_cuda_mpi, linked_pair, "mpirun -np 2 gmx_mpi mdrun -ntomp 8",
             "PME stays on the CPU", std::nullopt},
            {"gmx_mpi mdrun", gromacs_cuda_mpi, with_ranks(3, linked_pair),
             "mpirun -np 3 gmx_mpi mdrun -ntomp 5", "a multiple of 2", pme},
            {"gmx_mpi mdrun -multidir a b c d -v", gromacs_cuda_mpi, far_pair,
             "mpirun -np 4 gmx_mpi mdrun -ntomp 4 -multidir a b c d -v", "", pme},
            {"gmx mdrun", gromacs_cuda, no_card, "gmx mdrun -nt 8", "is a GPU program"},
            {"mdrun -s a", gromacs_4, linked_pair, "mdrun -ntmpi 2 -ntomp 8 -gpu_id 01 -s a"},
            {"mdrun", gromacs_4, with_ranks(4, linked_pair), "mdrun -ntmpi 4 -ntomp 4 -gpu_id 0011"},
            {"gmx_mpi mdrun -npme 1", gromacs_2016_mpi, linked_pair,
             "mpirun -np 3 gmx_mpi mdrun -ntomp 5 -gpu_id 01 -npme 1"},
            {"mdrun_mpi", "", linked_pair, "mpirun -np 2 mdrun_mpi -ntomp 8 -gpu_id 01"},
        });
}

TEST(Plan, GromacsOnCpus) {
  check("gromacs",
        {
            {"gmx mdrun", gromacs_cpu, no_card, "gmx mdrun -nt 8"},
            {"gmx mdrun", gromacs_cpu, linked_pair, "gmx mdrun -nt 16",
             "leave 2 GPUs idle: it is built without"},
            {"gmx mdrun", gromacs_cpu, with_ranks(2, no_card), "gmx mdrun -ntmpi 2 -ntomp 4"},
            {"gmx mdrun", gromacs_cpu, as_one_of(2, no_card), "gmx mdrun -nt 4", "2 separate copies"},
            {"gmx_mpi mdrun", gromacs_cpu_mpi, no_card, "mpirun -np 4 gmx_mpi mdrun -ntomp 2"},
            {"gmx_mpi mdrun", gromacs_cpu_mpi, with_tasks(2, no_card), "mpirun -np 2 gmx_mpi mdrun -ntomp 4"},
            {"gmx_mpi mdrun", gromacs_cpu_mpi, {.cpus = 256, .tasks = 1}, "gmx_mpi mdrun -ntomp 64"},
        });
}

TEST(Plan, GromacsGetsNothingThatItsInputOrBuildWouldMakeFatal) {
  const auto pme = tpr_dump("md", "PME");
  const md::Seat fourteen{.cpus = 14, .cores = 14};
  const char* const opencl = "GROMACS version: 2018.8\nMPI library: thread_mpi\nGPU support: OpenCL\n";
  const char* const two = "mpirun -np 2 gmx_mpi mdrun -ntomp 8";
  check("gromacs",
        {
            {"gmx mdrun", gromacs_cuda, linked_pair, "gmx mdrun -nt 16", "has energy groups",
             pme + "energygrp-flags[  1]: 0 0"},
            {"gmx_mpi mdrun", gromacs_cuda_mpi, linked_pair,
             "mpirun -np 2 gmx_mpi mdrun -ntomp 8 -nb gpu -pme gpu -npme 1", "",
             pme + "nwall = 1\nenergygrp-flags[  1]: 0 0"},
            {"gmx_mpi mdrun", gromacs_cuda_mpi, linked_pair, two, "", pme + "mts = true"},
            {"gmx mdrun", opencl, linked_pair, "gmx mdrun -ntmpi 2 -ntomp 8", "", pme},
            {"gmx mdrun", gromacs_cuda, linked_pair, "gmx mdrun -ntmpi 1 -ntomp 16", "cannot divide",
             tpr_dump("l-bfgs", "PME")},
            {"gmx mdrun", gromacs_cuda, linked_pair, "gmx mdrun -ntmpi 1 -ntomp 16", "cannot divide",
             tpr_dump("md", "Ewald")},
            {"gmx mdrun", gromacs_cuda, linked_pair, "gmx mdrun -ntmpi 1 -ntomp 16", "cannot divide",
             pme + "natoms = 1799"},
            {"gmx_mpi mdrun", gromacs_2016_mpi, one_card, "mpirun -np 4 gmx_mpi mdrun -ntomp 1", "Verlet",
             "cutoff-scheme = Group"},
            {"gmx mdrun", gromacs_cpu, fourteen, "gmx mdrun -nt 12"},
            {"gmx mdrun", gromacs_cpu, {.cpus = 28}, "gmx mdrun -nt 28"},
            {"gmx mdrun", gromacs_cpu, with_threads("1", fourteen), "gmx mdrun -ntmpi 12"},
            {"gmx mdrun", gromacs_cpu, with_threads("1", fourteen), "gmx mdrun -ntmpi 3", "", "natoms = 300"},
            {"gmx mdrun", gromacs_cpu, with_threads("2,1", no_card), "gmx mdrun -ntmpi 4"},
            {"gmx_mpi mdrun", gromacs_cpu_mpi, fourteen, "mpirun -np 12 gmx_mpi mdrun -ntomp 1"},
            {"gmx mdrun -dd 2 1 1", gromacs_cpu, no_card, "gmx mdrun -ntmpi 2 -ntomp 4 -dd 2 1 1"},
            {"gmx mdrun -npme 1", gromacs_cpu, no_card, "gmx mdrun -ntmpi 4 -ntomp 2 -npme 1"},
            {"gmx mdrun", "MPI library: none\n", linked_pair, "gmx mdrun -ntomp 16", "1 of 2 GPUs"},
            {"gmx mdrun", "OpenMP support: disabled\n", one_card, "gmx mdrun -ntmpi 1 -ntomp 1"},
            {"mdrun", gromacs_4, {.gpus = 1, .cpus = 48}, "mdrun -ntmpi 1 -ntomp 32 -gpu_id 0"},
            {"gmx mdrun -pme gpu -gpu_id 01", gromacs_cuda, linked_pair,
             "gmx mdrun -ntmpi 2 -ntomp 8 -npme 1 -pme gpu -gpu_id 01"},
            {"gmx mdrun -pme gpu -npme 0", gromacs_cuda, linked_pair,
             "gmx mdrun -ntmpi 1 -ntomp 16 -pme gpu -npme 0", "1 of 2 GPUs"},
            {"gmx_mpi mdrun -npme 1", gromacs_cuda_mpi, linked_pair,
             "mpirun -np 2 gmx_mpi mdrun -ntomp 8 -nb gpu -pme gpu -npme 1", "", pme},
            {"gmx_mpi mdrun -pme gpu -multidir a b", gromacs_cuda_mpi, four_cards,
             "mpirun -np 4 gmx_mpi mdrun -ntomp 16 -npme 1 -pme gpu -multidir a b"},
        });
}

TEST(Plan, GromacsKeepsTheUsersChoices) {
  const auto pme = tpr_dump("md", "PME");
  check("gromacs",
        {
            {"gmx mdrun -nt 4", gromacs_cuda, one_card, "gmx mdrun -nt 4"},
            {"gmx mdrun -nt 32", gromacs_cuda, one_card, "gmx mdrun -nt 32",
             "32 threads will compete for 8 CPUs"},
            {"gmx mdrun -ntomp 6", gromacs_cuda, one_card, "gmx mdrun -ntmpi 1 -ntomp 6"},
            {"gmx mdrun -ntmpi 2", gromacs_cpu, no_card, "gmx mdrun -ntomp 4 -ntmpi 2"},
            {"gmx mdrun -ntmpi 1", gromacs_cuda, linked_pair, "gmx mdrun -ntomp 16 -ntmpi 1",
             "will use 1 of 2 GPUs"},
            {"gmx mdrun", gromacs_cuda, with_threads("4", one_card), "gmx mdrun -ntmpi 1"},
            {"gmx mdrun", gromacs_cpu, with_threads("3", no_card), "gmx mdrun -ntmpi 2"},
            {"gmx mdrun -nb cpu", gromacs_cuda, no_card, "gmx mdrun -nt 8 -nb cpu"},
            {"gmx mdrun -nb cpu", gromacs_cuda, one_card, "gmx mdrun -nt 8 -nb cpu", "says -nb cpu"},
            {"gmx mdrun -pin on", gromacs_cuda, one_card, "gmx mdrun -ntmpi 1 -ntomp 8 -pin on",
             "stack this job"},
            {"gmx mdrun -gpu_id 3", gromacs_cuda, one_card, "gmx mdrun -ntmpi 1 -ntomp 8 -gpu_id 3",
             "names GPU 3"},
            {"mdrun -gpu_id 0011", gromacs_4, linked_pair, "mdrun -ntmpi 4 -ntomp 4 -gpu_id 0011"},
            {"gmx_mpi mdrun -pme cpu", gromacs_cuda_mpi, linked_pair,
             "mpirun -np 2 gmx_mpi mdrun -ntomp 8 -pme cpu", "", pme},
            {"gmx_mpi mdrun -pme gpu", gromacs_cuda_mpi, linked_pair,
             "mpirun -np 2 gmx_mpi mdrun -ntomp 8 -npme 1 -pme gpu", "", pme},
            {"gmx_mpi mdrun -nb gpu", gromacs_cuda_mpi, linked_pair,
             "mpirun -np 2 gmx_mpi mdrun -ntomp 8 -pme gpu -npme 1 -nb gpu", "", pme},
        });
}

// mdrun stops at a flag that is given twice, and at -ntmpi in an MPI build.
TEST(Plan, NoMixOfGromacsFlagsGetsOneTwice) {
  const Words flags{"-nt 4",    "-ntmpi 2", "-ntomp 2",   "-npme 1",
                    "-pme gpu", "-nb gpu",  "-gpu_id 01", "-gputasks 01"};
  for (const auto answer : {gromacs_cuda, gromacs_cuda_mpi, gromacs_4, gromacs_cpu}) {
    for (unsigned mix = 0; mix < 1U << flags.size(); ++mix) {
      std::string line = "gmx mdrun";
      for (std::size_t at = 0; at < flags.size(); ++at) line += (mix >> at & 1U) != 0 ? " " + flags[at] : "";
      auto subject = subject_of("gromacs", line, answer);
      subject.input = tpr_dump("md", "PME");
      const auto command = md::plan_launch(subject, linked_pair).command;
      for (const auto& flag : flags)
        ASSERT_LE(std::ranges::count(command, typed(flag)[0]), 1) << shell_join(command);
      const auto thread_ranks = [](const Words& words) { return std::ranges::count(words, "-ntmpi"); };
      ASSERT_TRUE(subject.build.mpi == false || thread_ranks(command) == thread_ranks(subject.command))
          << line;
    }
  }
}

TEST(Plan, Lammps) {
  const std::string switched = "if \"${ON} > 0\" then &\r\n  \"suffix gpu\" &\r\n  \"package gpu 1\"\r\n";
  check(
      "lammps",
      {
          {"lmp -in a", lammps_gpu, one_card, "lmp -sf gpu -pk gpu 1 -in a"},
          {"lmp -in a", lammps_gpu, far_pair, "mpirun -np 2 lmp -sf gpu -pk gpu 2 -in a", "",
           "# suffix omp\n"},
          {"lmp", lammps_gpu, with_tasks(9, linked_pair), "mpirun -np 8 lmp -sf gpu -pk gpu 2"},
          {"lmp -suffix gpu", lammps_gpu, one_card, "lmp -pk gpu 1 -suffix gpu"},
          {"lmp -pk gpu 1 neigh no", lammps_gpu, one_card, "lmp -sf gpu -pk gpu 1 neigh no"},
          {"lmp", lammps_gpu, one_card, "lmp -pk gpu 1", "", "pair_style lj/cut/gpu 2.5"},
          {"lmp", lammps_gpu, linked_pair, "mpirun -np 2 lmp", "", switched},
          {"lmp_nVidia", "", one_card, "lmp_nVidia", "", switched},
          {"lmp_nVidia", "", one_card, "lmp_nVidia", "its packages are not known"},
          {"lmp", lammps_gpu, with_tasks(1, one_card), "lmp", "its input cannot be read first", std::nullopt},
          {"lmp -sf omp", lammps_gpu, with_tasks(2, one_card), "OMP_NUM_THREADS=4 mpirun -np 2 lmp -sf omp",
           "another suffix"},
          {"lmp", lammps_gpu, no_card, "mpirun -np 4 lmp", "is a GPU program"},
          {"lmp -in a", lammps_kokkos, with_tasks(8, linked_pair), "mpirun -np 2 lmp -k on g 2 -sf kk -in a"},
          {"lmp", lammps_kokkos, far_pair, "mpirun -np 2 lmp -k on g 2", "no peer-to-peer",
           "pair_style eam/kk"},
          {"lmp -k on g 1", lammps_kokkos, one_card, "lmp -sf kk -k on g 1"},
          {"lmp -k on g 1 -sf kk", lammps_kokkos, linked_pair, "mpirun -np 2 lmp -k on g 1 -sf kk",
           "-k on g 2"},
          {"lmp", lammps_both_serial, with_tasks(4, one_card), "lmp -sf gpu -pk gpu 1"},
          {"lmp -sf kk", lammps_both_serial, linked_pair, "lmp -k on g 1 -sf kk", "will use 1 of 2 GPUs"},
          {"lmp", lammps_cpu, one_card, "mpirun -np 4 lmp", "neither the GPU package nor KOKKOS"},
          {"lmp -p 2x3 1 -in a", lammps_cpu, no_card, "mpirun -np 7 lmp -p 2x3 1 -in a"},
      });
}

TEST(Plan, LammpsGetsNoSuffixUnaskedThatItsInputMayRefuse) {
  const auto seat = with_tasks(1, one_card);
  check("lammps",
        {
            {"lmp", lammps_gpu, seat, "lmp -sf gpu -pk gpu 1", "",
             "newton off\npair_style lj/charmm/coul/long 8 10"},
            {"lmp", lammps_gpu, seat, "lmp", "`pair_style airebo`", "pair_style airebo 3.0"},
            {"lmp", lammps_gpu, seat, "lmp", "add -sf gpu", "pair_style lj/cut/tip4p/long 1 2 1 1 0.125 12"},
            {"lmp", lammps_gpu, seat, "lmp", "`neigh_modify exclude`", "neigh_modify exclude type 1 2"},
            {"lmp", lammps_kokkos, seat, "lmp", "add -sf kk", "newton on"},
            {"lmp -sf gpu", lammps_gpu, seat, "lmp -pk gpu 1 -sf gpu", "", "pair_style tersoff"},
        });
}

TEST(Plan, Namd) {
  const std::string resident = "GPUresident  ON ;# fast\r\nPME yes\r\n";
  check("namd",
        {
            {"namd3 a", namd_3, one_card, "namd3 +p8 +devices 0 a"},
            {"namd3 a", namd_3, far_pair, "namd3 +p16 +devices 0,1 a", "", "# GPUresident on"},
            {"namd3 a", namd_3, {.gpus = 1, .cpus = 32}, "namd3 +p8 +devices 0 a", "", resident},
            {"namd3 a", namd_3, four_cards, "namd3 +p28 +pmepes 4 +devices 0,1,2,3 a", "", resident},
            {"namd3 a", namd_3, far_pair, "namd3 +p16 +devices 0,1 a", "no peer-to-peer",
             "CUDASOAintegrate on"},
            {"namd3 +devices 1 a", namd_3, linked_pair, "namd3 +p8 +devices 1 a", "1 of 2 GPUs", resident},
            {"namd3 +pmedevice 1 a", namd_3, linked_pair, "namd3 +p16 +devices 0,1 +pmedevice 1 a", "",
             resident},
            {"namd3 +p2 +devices 0 a", namd_3, one_card, "namd3 +p2 +devices 0 a"},
            {"namd3 +p 2 +devices 2,3 a", namd_3, linked_pair, "namd3 +p 2 +devices 2,3 a", "from 0"},
            {"namd3 +setcpuaffinity a", namd_3, one_card, "namd3 +p8 +devices 0 +setcpuaffinity a",
             "stack this job"},
            {"namd3 a", namd_3, no_card, "namd3 +p8 a", "is a GPU program"},
            {"namd2 a", "", one_card, "namd2 +p8 +idlepoll +devices 0 a"},
            {"charmrun | namd2 a", namd_2_verbs, linked_pair,
             "charmrun namd2 ++local +p14 ++ppn 14 +idlepoll +devices 0,1 a"},
            {"charmrun +p4 ++local | namd2 a", namd_2_verbs, one_card,
             "charmrun +p4 ++local namd2 +idlepoll +devices 0 a"},
            {"namd2 a", namd_cpu, one_card, "namd2 +p8 a", "built without GPU support"},
            {"namd2 a", namd_cpu_mpi, no_card, "mpirun -np 4 namd2 a"},
        });
}

TEST(Plan, ProgramsOfTheUsersOwn) {
  check("openmm", {
                      {"python a.py", "", with_tasks(8, one_card), "OPENMM_CPU_THREADS=8 python a.py"},
                      {"python a.py", "", linked_pair, "OPENMM_CPU_THREADS=16 python a.py", "no DeviceIndex"},
                      {"python a.py", "", linked_pair, "OPENMM_CPU_THREADS=16 python a.py", "",
                       "{'DeviceIndex': '0,1'}"},
                      {"python a.py", "", no_card, "OPENMM_CPU_THREADS=8 python a.py", "is a GPU program",
                       "getPlatform('CUDA')"},
                      {"python a.py", "", with_ranks(2, linked_pair),
                       "OMP_NUM_THREADS=8 OPENMM_CPU_THREADS=8 mpirun -np 2 python a.py"},
                  });
  check("matlab", {{"matlab -batch go", "", with_tasks(4, linked_pair), "matlab -batch go"}});
  check("none", {
                    {"./mine -x", "", with_tasks(4, linked_pair), "./mine -x"},
                    {"time gmx mdrun", "", one_card, "time gmx mdrun", "behind time is not recognised"},
                    {"./mine", "", with_ranks(4, no_card), "OMP_NUM_THREADS=2 mpirun -np 4 ./mine"},
                    {"./mine", "", with_threads("1", with_ranks(4, no_card)), "mpirun -np 4 ./mine"},
                });
}

TEST(Plan, AnMpiProgramGetsARankForEachTaskUnlessItIsAGromacsTool) {
  const auto ranks = [](const char* program) {
    return md::plan_launch({.command = {program, "grompp"}, .build = {.mpi = true}}, with_tasks(4, no_card))
        .processes;
  };
  EXPECT_EQ(ranks("mine"), 4);
  EXPECT_EQ(ranks("gmx_mpi"), 1);
}

TEST(Plan, RanksThatCannotBeHadAreRefused) {
  const auto plan = [](const char* engine, const char* command) {
    return [=] { md::plan_launch(subject_of(engine, command, ""), with_ranks(2, linked_pair)); };
  };
  EXPECT_THAT(plan("amber", "pmemd.cuda"), fails_with("pmemd.cuda is built without MPI"));
  EXPECT_THAT(plan("matlab", "matlab"), fails_with("cannot have 2 ranks"));
  EXPECT_THAT(plan("gromacs", "gmx mdrun -ntmpi 4"), fails_with("--ranks=2 and -ntmpi 4 disagree"));
  EXPECT_THAT(plan("amber", "mpirun -np 4 | pmemd.MPI"), fails_with("is given 4 ranks"));
}

TEST(Plan, EachLauncherIsToldNotToPinUnlessTheUserHasSaid) {
  const std::map<md::Mpi, std::pair<std::string, std::string>> settings{
      {md::Mpi::OpenMpi, {"OMPI_MCA_hwloc_base_binding_policy", "none"}},
      {md::Mpi::Mpich, {"HYDRA_LAUNCHER", "fork"}},
      {md::Mpi::Mvapich, {"MV2_ENABLE_AFFINITY", "0"}},
      {md::Mpi::Intel, {"I_MPI_PIN", "0"}}};
  for (const auto& [mpi, setting] : settings) {
    md::LaunchPlan plan{.command = {"a"}, .processes = 2};
    auto users = plan;
    md::start_by({mpi, "mpiexec"}, {}, plan);
    EXPECT_EQ(plan.variables[setting.first], setting.second);
    md::start_by({mpi, "mpiexec"}, {.environment = {{setting.first, "mine"}}}, users);
    EXPECT_FALSE(users.variables.contains(setting.first));
  }
}

}  // namespace
}  // namespace gpuq::test
