#include "schedule/card_match.h"
#include "schedule/model.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

using MisfitPart = Misfit::Part;

void expect_misfit(const Machine& machine, const Request& request, MisfitPart part, const std::string& cause,
                   const std::string& fits) {
  const auto misfit = Scheduler(machine).misfit(request);
  ASSERT_TRUE(misfit) << cause;
  EXPECT_EQ(misfit->part, part) << cause;
  EXPECT_THAT(misfit->cause, HasSubstr(cause));
  EXPECT_EQ(misfit->fits, fits) << cause;
}

TEST(Misfits, NameWhatTheMachineHas) {
  const auto machine = two_pairs();
  expect_misfit(machine, {.gpus = 8}, MisfitPart::Gpus, "8 GPUs, but this machine has 4", "4");
  expect_misfit(machine, {.gpus = 1, .gpu_type = "a100"}, MisfitPart::GpuType, "4 Tesla K20m (kepler, 5G)",
                "k20m");
  expect_misfit(machine, {.gpus = 1, .gpu_memory = 6 * gibibyte}, MisfitPart::GpuMemory, "at least 6G", "5G");
  expect_misfit(machine, {.gpus = 3, .links = Links::P2p}, MisfitPart::Links, "at most 2", "best");
  expect_misfit(machine, {.cpus = 33}, MisfitPart::Cpus, "has 32 (in 16 cores)", "32");
  expect_misfit(machine, {.memory = 129 * gibibyte}, MisfitPart::Memory, "has 128G", "128G");
}

TEST(Misfits, TheWholeMachineFits) {
  EXPECT_FALSE(Scheduler(two_pairs())
                   .misfit({.gpus = 4, .gpu_memory = 5 * gibibyte, .cpus = 32, .memory = 128 * gibibyte}));
}

TEST(Misfits, MixedCardsAreCountedByKind) {
  auto machine = two_pairs();
  machine.gpus[3].model = "Tesla T4";
  machine.gpus[3].memory = 15 * gibibyte;
  expect_misfit(machine, {.gpus = 2, .gpu_type = "T4"}, MisfitPart::Gpus, "1 Tesla T4", "1");
  expect_misfit(machine, {.gpus = 2, .gpu_memory = 16 * gibibyte}, MisfitPart::GpuMemory, "3 Tesla K20m",
                "5G");
}

TEST(Misfits, AMachineWithoutGpusSaysWhyAndOffersTheDemo) {
  auto machine = two_sockets(2, 0, {});
  machine.driver_problem = "no NVIDIA driver is loaded";
  expect_misfit(machine, {.gpus = 1}, MisfitPart::Gpus, "no NVIDIA driver is loaded", "0");
  expect_misfit(machine, {.gpus = 1}, MisfitPart::Gpus, "GPUQ_MACHINE=demo", "0");
  ModelQueue queue(machine);
  EXPECT_TRUE(queue.runs(queue.submit({})));
}

TEST(GpuTypes, MatchWholeWordsInAnyCase) {
  const Gpu k20{.model = "Tesla K20m", .architecture = "kepler"};
  const Gpu a100{.model = "NVIDIA A100-SXM4-80GB", .architecture = "ampere"};
  const Gpu rtx{.model = "NVIDIA GeForce RTX 4090", .architecture = "ada"};
  for (const auto* type : {"k20m", "K20", "tesla_k20m", "Tesla K20m", "KEPLER"}) {
    EXPECT_TRUE(is_of_type(k20, type)) << type;
  }
  for (const auto* type : {"a100", "A100_80GB", "a100-sxm4", "Ampere"})
    EXPECT_TRUE(is_of_type(a100, type)) << type;
  for (const auto* type : {"rtx4090", "rtx_4090", "4090"}) EXPECT_TRUE(is_of_type(rtx, type)) << type;
  for (const auto* type : {"a10", "a", "100", "a100_40gb", "a1000", "amp", "-"}) {
    EXPECT_FALSE(is_of_type(a100, type)) << type;
  }
}

TEST(GpuSizes, AreThoseOnTheBox) {
  const std::map<Bytes, Bytes> sold_as{{4742, 5},   {8192, 8},   {11019, 11},  {11264, 11},
                                       {11441, 12}, {15360, 16}, {23034, 24},  {40536, 40},
                                       {46068, 48}, {81559, 80}, {143771, 141}};
  for (const auto& [reported, size] : sold_as) {
    EXPECT_EQ(nominal_memory({.memory = reported * mebibyte}), size * gibibyte) << reported;
  }
}

}  // namespace
}  // namespace gpuq::test
