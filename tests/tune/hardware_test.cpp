#include "tune/hardware.h"

#include "support/expect.h"
#include "tune/pretend.h"

namespace gpuq::test {
namespace {

using testing::Contains;

MachineUse machine_with(const Words& models) {
  MachineUse use{.gpus = std::vector<GpuUse>(models.size())};
  auto& machine = use.snapshot.machine;
  for (int core = 0; core < 8; ++core) machine.cores.push_back({{core, core + 8}});
  for (const auto& model : models)
    machine.gpus.push_back({.index = static_cast<int>(machine.gpus.size()), .model = model});
  machine.links.assign(models.size(), std::vector<Link>(models.size()));
  return use;
}

TEST(TuningHardware, CountsOnlyLikeCardsThatTheQueueCanGive) {
  auto use = machine_with({"Tesla K20m", "NVIDIA A100", "NVIDIA A100", "NVIDIA A100"});
  const auto whole = tune::hardware_of(use, {}, 16);
  EXPECT_EQ(whole.gpus, 3);
  EXPECT_EQ(whole.gpu_type, "a100");
  EXPECT_EQ(whole.threads_per_core, 2);
  EXPECT_EQ(tune::hardware_of(use, {.gpu_type = "k20"}, 16).gpus, 1);
  EXPECT_THAT([&] { tune::hardware_of(use, {.gpu_type = "h100"}, 16); },
              fails_with("no GPUs of type 'h100'"));

  use.gpus[3].drain.emplace();
  EXPECT_EQ(tune::hardware_of(use, {}, 16).gpus, 2);
  EXPECT_EQ(tune::hardware_of(use, {}, 16).description, whole.description);

  use.queues = {{.name = "test", .time_limit = Seconds(60), .gpus = {{1}}}};
  EXPECT_EQ(tune::hardware_of(use, {.queue = "test"}, 16).gpus, 1);
  EXPECT_THAT([&] { tune::hardware_of(use, {.queue = "long"}, 16); }, fails_with("no queue 'long'", "test"));
}

TEST(TuningHardware, ASimulatedMachineHasOnlyTheRealCpus) {
  auto use = machine_with({});
  use.snapshot.machine.source = "demo";
  EXPECT_EQ(tune::hardware_of(use, {}, 4).cores, 2);
}

TEST(TuningHardware, AClusterIsThePartitionsCommonestGpuNode) {
  const NodeUse plain{.queues = {"cpu", "all"}, .cores_per_socket = 64};
  const NodeUse small{.queues = {"all"}, .cores_per_socket = 16, .gpus = {{"v100"}, {"v100"}}};
  const NodeUse large{.queues = {"all"}, .cores_per_socket = 32, .gpus = {{"a100"}}};
  const ClusterUse cluster{{plain, plain, plain, small, small, large},
                           {{{.name = "cpu", .is_default = true}}, {{.name = "all"}}}};
  EXPECT_THAT(tune::hardware_of(cluster, {}).notes, ElementsAre(HasSubstr("default partition has no GPUs")));
  const auto usual = tune::hardware_of(cluster, {.queue = "all"});
  EXPECT_EQ(usual.description, "a node with 2 × v100 and 16 cores");
  EXPECT_EQ(usual.gpu_type, "v100");
  EXPECT_EQ(tune::hardware_of(cluster, {.queue = "all", .gpu_type = "A100"}).cores, 32);
}

TEST(TuningHardware, IsCutDownToTheQueuesLimits) {
  tune::Hardware hardware{.gpus = 8, .cores = 64, .cores_without_gpus = 64};
  fit_to_limits(hardware, [](const tune::Layout& layout) {
    if (layout.gpus == 0) fail("a job must have a GPU");
    if (layout.gpus > 3 || layout.cores > 21) fail("too large");
  });
  EXPECT_EQ(hardware.gpus, 3);
  EXPECT_EQ(hardware.cores, 21);
  EXPECT_EQ(hardware.cores_without_gpus, 0);
  EXPECT_THAT(hardware.notes, Contains("The queue allows 3 of the 8 GPUs: too large."));
  EXPECT_THAT([&] { fit_to_limits(hardware, [](const tune::Layout&) { fail("no account"); }); },
              fails_with("accepts no benchmark: no account"));
}

TEST(TuningHardware, CoresThatAProgramCannotUseAreNotTried) {
  const auto tuning = proposed(2, 16, [](const md::Seat& seat) {
    if (seat.gpus != 1) return md::Variants{.why_none = "it has no such build"};
    return md::Variants{.worth_trying = {{}}, .useful_cores = 1};
  });
  EXPECT_THAT(labels_of(tuning),
              ElementsAre("1 GPU, 1 CPU", "2 runs, each 1 GPU, 1 CPU", "4 runs, each 1/2 GPU, 1 CPU",
                          "8 runs, each 1/4 GPU, 1 CPU", "16 runs, each 1/8 GPU, 1 CPU"));
  EXPECT_THAT(tuning.notes, ElementsAre("Nothing is tried on 2 GPUs: it has no such build.",
                                        "Nothing is tried without a GPU: it has no such build."));
}

}  // namespace
}  // namespace gpuq::test
