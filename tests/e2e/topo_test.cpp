#include "os/json.h"
#include "support/expect.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

Json topo_of(const Lab& lab) {
  const auto run = lab.gpuq({"topo", "--json"});
  EXPECT_EQ(run.status, 0) << run.err;
  return Json::parse(run.out);
}

TEST(Topo, DrawsTheDemoMachineWithoutADaemon) {
  const Lab lab;
  EXPECT_EQ(lab.gpuq({"topo"}).out, R"(Simulated machine demo: 4 GPUs, 16 cores, 128G of memory

Socket 0: 8 cores, CPUs 0-7,16-23
  +- GPU 0  Tesla K20m  kepler  5G
  +- GPU 1  Tesla K20m  kepler  5G
Socket 1: 8 cores, CPUs 8-15,24-31
  +- GPU 2  Tesla K20m  kepler  5G
  +- GPU 3  Tesla K20m  kepler  5G

Links  0    1    2    3
GPU 0  -    P2P  far  far
GPU 1  P2P  -    far  far
GPU 2  far  far  -    P2P
GPU 3  far  far  P2P  -

Which cards can work together
- Within each of {0-1} and {2-3}, the cards can all reach each other's memory directly (P2P), which
  suits a multi-GPU job.
- Every other pair is far apart, and does better on separate jobs.
)");
  const auto topo = topo_of(lab);
  EXPECT_EQ(topo["simulated"], true);
  EXPECT_EQ(topo["gpus"].size(), 4);
  EXPECT_EQ(topo["groups"].dump(), "[[0,1],[2,3]]");
  EXPECT_FALSE(std::filesystem::exists(lab.home()));
}

TEST(Topo, AnOperandOverridesTheVariable) {
  const Lab lab;
  const auto run =
      lab.shell("cat | gpuq topo -", os::read_file(source_path("tests/machine/data/five-cards.smi.txt")));
  EXPECT_THAT(run.out, HasSubstr("GPUs 0-1 are joined by NVLink"));
  EXPECT_THAT(run.out, HasSubstr("GPUs 0-2 share a socket"));
  EXPECT_THAT(run.out, HasSubstr("does not show whether P2P works"));

  const auto missing = lab.gpuq({"topo", "nowhere.toml"});
  EXPECT_EQ(missing.status, 1);
  EXPECT_THAT(missing.err, HasSubstr("nowhere.toml: No such file"));
}

TEST(Topo, ADescriptionCannotDriveTheTerminal) {
  const Lab lab;
  const auto run =
      lab.gpuq({"topo", "-"}, "cores_per_socket = 1\nmemory = '1G'\ngpus = {model = \"\\u001b[2J\"}");
  EXPECT_THAT(run.out, HasSubstr("GPU 0  \\x1b[2J"));
}

TEST(Topo, ShowsProbedCardsAndTheirTrouble) {
  Lab lab;
  FakeGpus gpus(lab);
  gpus.lose(3);
  gpus.add_process(0, 1);
  const auto topo = topo_of(lab);
  EXPECT_EQ(topo["simulated"], false);
  EXPECT_EQ(topo["gpus"][0]["uuid"], gpus.uuid(0));
  EXPECT_EQ(topo["gpus"][0]["compute_processes"], 1);
  EXPECT_EQ(topo["groups"].dump(), "[[0,1]]");
  EXPECT_THAT(lab.gpuq({"topo"}).out, testing::ContainsRegex("^This machine: 4 GPUs.*GPU 3 +is lost"));

  gpus.break_driver();
  EXPECT_THAT(lab.gpuq({"topo"}).out, HasSubstr("No GPUs: NVIDIA's library does not match"));
}

TEST(Topo, ProbesWhileChildSignalsAreIgnored) {
  Lab lab;
  const FakeGpus gpus(lab);
  EXPECT_THAT(lab.shell("trap '' CHLD; exec gpuq topo").out, HasSubstr("This machine: 4 GPUs"));
}

}  // namespace
}  // namespace gpuq::test
