#include "sample/sampled_lab.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

using testing::ContainsRegex;
using testing::MatchesRegex;

class IdleCards : public testing::Test {
 protected:
  void set_rules(const std::string& rules) const {
    const auto notify = lab.folder.write(
        "notify",
        "#!/bin/sh\nprintf '%s\\n' \"$GPUQ_NOTIFY_EVENT $GPUQ_NOTIFY_JOB $# $1\" >>\"${0%/*}/notified\"");
    const auto post = lab.folder.write("post", "#!/bin/sh\ncat >>\"${0%/*}/mail\"");
    lab.configure(
        fmt::format("sample_interval = '1s'\nnotify_command = '{}'\nmail_command = '{}'\n[idle]\n{}",
                    notify.native(), post.native(), rules));
  }

  SampledLab lab;
};

TEST_F(IdleCards, AreFlaggedAndReportedOnceUntilTheyWork) {
  FakeGpus gpus(lab, 1);
  set_rules("warn_after = '1s'");
  lab.gpuq({"sbatch", "--gpus=1", "-J", "$(touch x)\n\x1b[2J", "--mail-type=END",
            "--mail-user=me@lab.example", "--wrap=sleep 600"});
  ASSERT_TRUE(lab.comes_to("1", "idle_gpus", "[0]"));
  EXPECT_THAT(lab.gpuq({"jobs"}).out, ContainsRegex("running .* 0% +GPU 0 idle for [0-9]+s\n"));
  EXPECT_THAT(lab.gpuq({"why", "1"}).out, HasSubstr("Warning: It has left GPU 0 idle for"));
  ASSERT_TRUE(
      eventually([&] { return lab.read("mail").ends_with("change.\n") && !lab.read("notified").empty(); }));
  EXPECT_THAT(
      lab.read("mail"),
      HasSubstr("To: me@lab.example\nSubject: gpuq job 1 ($(touch x)\\x0a\\x1b[2J) has left GPU 0 idle"));

  gpus.add("load 0 40");
  ASSERT_TRUE(lab.comes_to("1", "idle_gpus", "[]"));
  EXPECT_THAT(lab.gpuq({"jobs"}).out, Not(HasSubstr("idle")));
  EXPECT_THAT(
      lab.read("notified"),
      MatchesRegex(
          R"(idle 1 1 gpuq job 1 \(\$\(touch x\)\\x0a\\x1b\[2J\) on [^ ]+ has left GPU 0 idle for [0-9]+s.)"));
}

TEST_F(IdleCards, CostAJobItsRunOnlyIfAllAreIdleAndTheSettingsSaySo) {
  FakeGpus gpus(lab, 2);
  gpus.add("load 1 90");
  set_rules("warn_after = '1s'\ncancel_after = '1s'");
  const auto job = lab.start({"--gpus", "2", "--cpus", "1"});
  ASSERT_TRUE(lab.comes_to(job, "idle_gpus", "[0]"));
  lab.await_samples(job, 1);
  EXPECT_EQ(lab.state(job), "running");
  gpus.add("load 1 0");
  ASSERT_TRUE(lab.comes_to(job, "state", "cancelled"));
  EXPECT_THAT(lab.gpuq({"why", job}).out, HasSubstr("was cancelled: all of its GPUs were idle for 1s"));
  EXPECT_THAT(lab.output(job), HasSubstr("idle.cancel_after"));
  EXPECT_TRUE(eventually([&] { return lab.read("notified").find("idle-cancel 1") != std::string::npos; }));
  EXPECT_EQ(lab.read("mail"), "") << "it asked for none";
}

TEST_F(IdleCards, ASuspendedJobHasNone) {
  FakeGpus gpus(lab, 1);
  gpus.add("load 0 90");
  set_rules("warn_after = '1s'\ncancel_after = '1s'");
  const auto job = lab.start({"--gpus", "1"});
  ASSERT_TRUE(lab.comes_to(job, "gpu_utilisation_percent", "90.0"));
  ASSERT_EQ(lab.gpuq({"scontrol", "suspend", job}).status, 0);
  ASSERT_TRUE(eventually([&] { return lab.history(job)->suspended_time > Seconds(0); }));
  gpus.add("load 0 0");
  lab.await_samples(job, 3);
  EXPECT_EQ(lab.field(job, "gpu_utilisation_percent"), "90.0");
  EXPECT_EQ(lab.read("notified"), "");
  lab.gpuq({"scontrol", "resume", job});
  EXPECT_TRUE(lab.comes_to(job, "state", "cancelled"));
}

TEST_F(IdleCards, SimulatedCardsAreNot) {
  set_rules("warn_after = '1s'\ncancel_after = '1s'");
  const auto job = lab.start({"--gpus", "1"});
  lab.await_samples(job, 3);
  EXPECT_EQ(lab.state(job), "running");
  EXPECT_EQ(lab.field(job, "idle_gpus"), "[]");
  EXPECT_THAT(lab.gpuq({"jobs"}).out, Not(HasSubstr("LOAD")));
}

TEST_F(IdleCards, RulesThatCannotWorkAreRefused) {
  for (const auto& [settings, complaint] :
       {std::pair{"[idle]\ncancel_after = '5m'", "before the warning at 15m"},
        {"[idle]\nbelow = 0", "below"},
        {"sample_interval = 0", "from 1s to 10m"}}) {
    lab.configure(settings);
    EXPECT_THAT(lab.gpuq({"submit", "true"}).err, HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace gpuq::test
