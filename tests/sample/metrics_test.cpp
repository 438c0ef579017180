#include "sample/sampled_lab.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

class Metrics : public testing::Test {
 protected:
  void SetUp() override {
    gpus.add("load 0 83\nsensors 0 71 250\nenergy 0 1234\nload 1 83");
    gpus.lose(1);
    const auto job = lab.start({"--gpus", "1", "--time", "1h", "--name", "a\"} 1\nevil{x=\"\\\xff"});
    lab.gpuq({"sbatch", "--gpus=1", "--array=1-3", "--wrap=true"});
    ASSERT_TRUE(lab.comes_to(job, "gpu_utilisation_percent", "83.0"));
    page = lab.gpuq({"metrics"}).out;
  }

  SampledLab lab;
  FakeGpus gpus{lab, 2};
  std::string page;
};

TEST_F(Metrics, HaveWhatIsKnownAndKeepNamesInert) {
  for (const auto* line :
       {R"(gpuq_gpu_utilisation_ratio{gpu="0"} 0.83)", R"(gpuq_gpu_temperature_celsius{gpu="0"} 71)",
        R"(gpuq_gpu_energy_joules_total{gpu="0"} 1234)", R"(gpuq_gpu_unavailable{gpu="1"} 1)",
        R"(gpuq_jobs{state="waiting"} 3)", R"(gpuq_job_time_limit_seconds{job_id="1"} 3600)",
        R"(gpuq_job_gpu_utilisation_ratio{job_id="1",gpu="0"} 0.83)",
        R"(gpuq_job_gpu_idle{job_id="1",gpu="0"} 0)"})
    EXPECT_THAT(split(page, '\n'), testing::Contains(line));
  EXPECT_THAT(page, HasSubstr(R"(name="a\"} 1\\x0aevil{x=\"\\\\xff",)"));
  EXPECT_THAT(page, Not(HasSubstr(R"(gpuq_gpu_utilisation_ratio{gpu="1"})")));
  EXPECT_THAT(page, Not(HasSubstr("gpuq_job_progress_ratio")));
}

TEST_F(Metrics, PromtoolAcceptsThem) {
  if (lab.shell("command -v promtool").status != 0) GTEST_SKIP() << "promtool is not installed";
  const auto check = lab.shell("promtool check metrics", page);
  EXPECT_EQ(check.status, 0) << check.out << check.err;
  EXPECT_NE(lab.shell("promtool check metrics", page + "evil{x=\"\n").status, 0);
}

}  // namespace
}  // namespace gpuq::test
