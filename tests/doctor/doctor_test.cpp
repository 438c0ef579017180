#include "doctor/programs.h"
#include "support/expect.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

// "VERDICT TOPIC: TEXT FIX" for each check.
std::string diagnosis(const Lab& lab, const std::string& before = "") {
  return lab.shell(before + " $(command -v gpuq) doctor | tr -s ' \\n' ' '").out;
}

// The real engines would each take a second to answer.
const std::string without_engines = "PATH=$PWD";

TEST(Doctor, FindsNoProblemInAHealthyMachineAndStartsNoDaemon) {
  Lab lab;
  FakeGpus gpus(lab);
  for (const char* card : {"0", "1", "2", "3"}) gpus.add(std::string("persistent ") + card);
  const auto said = diagnosis(lab, without_engines);
  for (const char* expected : {"ok driver NVIDIA's driver", "has 4 GPUs", "ok persistence", "ok compute-mode",
                               "ok p2p P2P works within {0-1}, {2-3}", "advice engines"})
    EXPECT_THAT(said, HasSubstr(expected));
  EXPECT_EQ(lab.gpuq({"daemon", "status"}).status, 1);
}

TEST(Doctor, NamesEachCardsTroubleWithItsFix) {
  Lab lab;
  FakeGpus gpus(lab);
  gpus.add("mode 0 3");
  gpus.add("mode 1 2");
  gpus.add("mig 2");
  gpus.lose(3);
  const auto said = diagnosis(lab, without_engines);
  for (const char* expected : {"`sudo nvidia-smi -i 0 -c DEFAULT`", "`sudo nvidia-smi -i 1 -c DEFAULT`",
                               "`sudo nvidia-smi -i 2 -mig 0`", "GPU 3 is lost", "`sudo nvidia-smi -pm 1`"})
    EXPECT_THAT(said, HasSubstr(expected));
}

TEST(Doctor, GoesOnAfterABrokenDriverAndBrokenSettings) {
  Lab lab;
  FakeGpus gpus(lab);
  gpus.break_driver();
  lab.configure("bind = maybe\n");
  const auto said = diagnosis(lab, without_engines);
  for (const char* expected : {"after an upgrade. Fix: Reboot.", "problem settings", "reboot After"})
    EXPECT_THAT(said, HasSubstr(expected));
  const auto run = lab.shell("PATH=$PWD $(command -v gpuq) doctor --json");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, HasSubstr(R"("fix": "Reboot.")"));
}

TEST(Doctor, SaysWhatTheInstalledGromacsCanDo) {
  Lab lab;
  const FakeGpus gpus(lab);
  if (lab.shell("ln -s $(command -v gmx) gmx && ./gmx -version").status != 0)
    GTEST_SKIP() << "this needs GROMACS";
  const bool cpu_only = lab.shell("./gmx -version | grep 'GPU support: *disabled'").status == 0;
  EXPECT_THAT(diagnosis(lab, without_engines),
              HasSubstr(cpu_only ? "problem gromacs GROMACS 20" : "ok gromacs GROMACS 20"));
}

TEST(Doctor, JudgesProgramsAndTheirLaunchers) {
  const auto* amber = md::engine_named("amber");
  const md::MpiLauncher open_mpi{md::Mpi::OpenMpi, "/o/mpirun", "4.1"};
  const md::MpiLauncher mpich{md::Mpi::Mpich, "/m/mpiexec"};
  const md::Build cpu{.program = "/a/sander", .gpu = false};
  const md::Build gpu{
      .program = "/a/pmemd.cuda.MPI", .gpu = true, .mpi = true, .library = {{md::Mpi::Mpich}}};
  const std::vector<std::pair<doctor::Software, std::string>> cases{
      {{{{amber, cpu}}}, "Put a GPU build first on PATH"},
      {{{{amber, cpu}, {amber, gpu, {}, mpich}}, mpich}, ""},
      {{{{amber, gpu, {"libcufft.so.10"}, mpich}}, mpich}, "LD_LIBRARY_PATH"},
      {{{{amber, gpu}}, open_mpi}, "Put that MPI's mpirun on PATH"},
      {{{{amber, gpu, {}, mpich}}, open_mpi}, "or with /m/mpiexec"},
  };
  for (const auto& [software, expected] : cases) {
    std::string fixes;
    for (const auto& check : doctor::check_software(software, true)) fixes += check.fix;
    EXPECT_THAT(fixes, HasSubstr(expected));
    EXPECT_EQ(fixes.empty(), expected.empty()) << fixes;
  }
}

}  // namespace
}  // namespace gpuq::test
