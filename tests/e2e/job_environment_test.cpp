#include "supervisor/job_environment.h"

#include "os/spawn.h"
#include "support/expect.h"
#include "syntax/text.h"

namespace gpuq::test {
namespace {

TEST(JobEnvironment, HasEachVariableOnceWithGpuqsOverTheDialectsOverTheSubmitters) {
  using namespace std::string_literals;
  Orders orders{.job = {.id = JobId{7}, .spec = {.folder = "/runs"}, .allocation = Allocation{}},
                .visible_devices = "1"};
  orders.payload.environment = {{"AAA", "first"},       {"CUDA_VISIBLE_DEVICES", "0,1"}, {"PWD", "/home"},
                                {"SLURM_JOB_ID", "99"}, {"SLURM_JOB_GPUS", "3"},         {"zzz", "a\0B=b"s}};
  orders.payload.variables = {{"SLURM_JOB_ID", "{id}"}, {"SLURM_JOB_GPUS", "{gpus}"}, {"GPUQ_JOB_ID", "0"}};

  const auto block = job_environment_block(orders, {});
  ASSERT_TRUE(block.ends_with('\0'));
  const auto entries = split(std::string_view(block).substr(0, block.size() - 1), '\0');
  EXPECT_THAT(entries, testing::IsSupersetOf({"AAA=first", "CUDA_VISIBLE_DEVICES=1", "GPUQ_JOB_ID=7",
                                              "PWD=/runs", "SLURM_JOB_ID=7", "zzz=a"}));
  EXPECT_THAT(entries, testing::Each(testing::Not(testing::StartsWith("SLURM_JOB_GPUS="))));

  orders.payload.environment["zzz"] = "a";
  EXPECT_THAT(os::assignments(job_environment(orders, {})), testing::ElementsAreArray(entries));
}

}  // namespace
}  // namespace gpuq::test
