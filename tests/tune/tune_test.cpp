// `gpuq tune` as a user runs it. The cards are a fake driver's, and Amber is a stand-in with fixed speeds.

#include <csignal>

#include "os/json.h"
#include "support/expect.h"
#include "support/fake_gpus.h"
#include "support/private_slurm.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

const std::string amber = " -- pmemd.cuda -O -i md.in -p system.prmtop -c system.rst7";
const std::string quickly = "gpuq tune --length 1s --tries 1";

class AmberUser : public QueueLab {
 public:
  AmberUser() {
    environment["PATH"] = source_path("tests/trial/stand_ins").native() + ':' + environment["PATH"];
    environment["OMPI_ALLOW_RUN_AS_ROOT"] = environment["OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"] = "1";
    std::filesystem::copy(source_path("tests/trial/inputs/amber"), folder.path());
  }

  std::string contents() const { return shell("find . -printf '%p %T@\\n' -type f -exec cksum {} \\;").out; }
  std::string trial_folders() const { return shell("cd $GPUQ_HOME; find . -path '*/trials/*' -prune").out; }
  Json latest() const { return Json::parse(gpuq({"tune", "--show", "--json"}).out); }
};

TEST(Tune, AdvisesTwoCardsForSpeedAndTwoRunsForSampling) {
  AmberUser lab;
  const FakeGpus gpus(lab, 2);
  // Two cores and no more, since runs that shared a card might miss each other on a busy machine.
  const auto on_two_cards = [&](const std::string& tune) {
    return lab.shell(tune + " --dry-run" + amber).out.find("2 GPUs") != std::string::npos;
  };
  const auto tune = quickly + (on_two_cards("gpuq tune --cpus 2") ? " --cpus 2" : " --cpus 4");
  if (!on_two_cards(tune)) GTEST_SKIP() << "two cards need two cores";
  const auto before = lab.contents();
  const auto run = lab.shell(tune + amber);
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(lab.contents(), before);
  EXPECT_EQ(lab.trial_folders(), "");
  EXPECT_THAT(run.err, HasSubstr(": 27.0 ns/day\n"));
  EXPECT_THAT(run.out, HasSubstr("Fastest single run: 33.0 ns/day with 2 GPUs"));
  EXPECT_THAT(run.out, HasSubstr("Most sampling from the machine: 54.0 ns/day with 2 runs, each 1 GPU"));
  EXPECT_EQ(lab.shell("gpuq tune --show 1").out, run.out);
  EXPECT_THAT(lab.shell("gpuq tune --list").out, HasSubstr("33.0 ns/day  54.0 ns/day"));
  EXPECT_THAT(lab.shell("gpuq tune --show 1 --html -").out, HasSubstr("<span class=\"amount\">54.0</span>"));
  const auto json = lab.latest();
  EXPECT_EQ(json["sampling"]["per_gpu_hour"], 27.0 / 24);
  EXPECT_EQ(json["fastest"]["gpus"], 2);

  // The advice runs as it stands, in either dialect.
  lab.shell("sed -i -E 's/nstlim *= *[0-9]+/nstlim=20/' md.in");
  for (const auto* submit :
       {"--script sampling | gpuq sbatch --wait", "--script sampling --bsub | gpuq bsub -K"}) {
    const auto pasted = lab.shell(fmt::format("rm -rf replica-*; gpuq tune --show {}", submit));
    EXPECT_EQ(pasted.status, 0) << pasted.err;
    for (const auto* log : {"replica-1/mdout", "replica-2/mdout"})
      EXPECT_THAT(lab.read(log), HasSubstr("ns/day = 27.00")) << submit;
  }
  const auto tuned = lab.shell("gpuq submit --wait --tuned" + amber);
  EXPECT_EQ(tuned.status, 0) << tuned.err;
  EXPECT_THAT(tuned.err, HasSubstr("the inputs have changed"));
  EXPECT_THAT(lab.read("mdout"), HasSubstr("ns/day = 33.00"));

  EXPECT_THAT(lab.shell("gpuq submit --tuned" + amber + " -o other").err, HasSubstr("has not been tuned"));
  EXPECT_THAT(lab.shell("gpuq submit --tuned --gpus 1" + amber).err, HasSubstr("--tuned chooses the GPUs"));
  lab.gpuq({"daemon", "stop"});
  const FakeGpus more_gpus(lab, 4);
  EXPECT_THAT(lab.shell("gpuq submit --tuned" + amber).err, HasSubstr("but the queue now has 4 × "));
}

TEST(Tune, SimulatedCardsWinNothing) {
  const AmberUser lab;
  const auto run = lab.shell(quickly + " --cpus 1" + amber);
  EXPECT_THAT(run.err, HasSubstr("27.0 ns/day, which does not count: the cards are simulated"));
  EXPECT_THAT(run.out, HasSubstr("No GPU is credited with a speed-up"));
  EXPECT_EQ(lab.latest()["fastest"]["gpus"], 0);
}

TEST(Tune, AFailureIsExplainedAndTheRestGoOn) {
  AmberUser lab;
  const FakeGpus gpus(lab, 1);
  const TempFolder programs;
  programs.write("pmemd.cuda", "#!/bin/sh\necho 'cudaMalloc Failed out of memory'; exit 255\n");
  std::filesystem::create_symlink(source_path("tests/trial/stand_ins/pmemd"), programs / "pmemd");
  lab.environment["PATH"] = programs.path().native() + ':' + lab.environment["PATH"];
  const auto run = lab.shell(quickly + " --cpus 1" + amber);
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("[1 GPU, 1 CPU] failed: "));
  EXPECT_THAT(lab.latest()["options"][0]["cause"].get<std::string>(), HasSubstr("out of memory"));
  EXPECT_EQ(lab.latest()["fastest"]["gpus"], 0);
  EXPECT_EQ(lab.trial_folders(), "./tunings/1/trials/1\n");
}

TEST(Tune, ASignalCancelsTheJobAndKeepsWhatWasMeasured) {
  for (const int signal : {SIGINT, SIGHUP}) {
    const AmberUser lab;
    const auto run = lab.shell(fmt::format(
        "set -m; gpuq tune --length 5m {} & until gpuq jobs | grep -q running || ! kill -0 $!; do "
        "sleep 0.1; done; kill -{} $!; wait $!",
        amber, signal));
    EXPECT_EQ(run.status, 128 + signal) << run.err;
    EXPECT_TRUE(eventually([&] { return lab.state("1") == "cancelled"; }));
    EXPECT_EQ(lab.field("1", "request/time_limit_seconds"), "450");
    EXPECT_EQ(lab.latest()["ending"], "interrupted");
    EXPECT_EQ(lab.trial_folders(), "");
  }
}

TEST(Tune, ABusyQueueEndsWithTheBudget) {
  const AmberUser lab;
  lab.start({"--gpus", "4", "--cpus", "32"});
  const auto run = lab.shell(quickly + " --budget 3s" + amber);
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("there is no advice"));
  EXPECT_EQ(lab.latest()["ending"], "out_of_time");
  EXPECT_THAT(lab.gpuq({"jobs"}).out, Not(HasSubstr("waiting")));
  EXPECT_THAT(lab.shell("gpuq submit --tuned" + amber).err, HasSubstr("found no answer"));
}

TEST(Tune, RefusesWhatItCannotDo) {
  const AmberUser lab;
  const auto refusal = [&](const std::string& words) {
    const auto run = lab.shell("gpuq tune " + words);
    EXPECT_EQ(run.status, 1) << words;
    return run.err;
  };
  EXPECT_THAT(refusal(""), HasSubstr("name the command"));
  EXPECT_THAT(refusal("--show"), HasSubstr("no tuning is kept"));
  EXPECT_THAT(refusal("--show --budget 1m"), HasSubstr("--budget is for a new tuning"));
  EXPECT_THAT(refusal("--budget 1s" + amber), HasSubstr("too short for one benchmark"));
  EXPECT_THAT(refusal("--queue $'a\\nb'" + amber), HasSubstr("line break"));
  lab.shell("mkdir -p $GPUQ_HOME/tunings/7; echo '{\"format\": 2}' >$GPUQ_HOME/tunings/7/result");
  EXPECT_THAT(refusal("--show 7"), HasSubstr("a newer gpuq wrote it"));
  EXPECT_EQ(lab.json({"jobs"}, ""), "[]");
}

TEST(Tune, RealLammpsLeavesTheFolderAsItWas) {
  const AmberUser lab;
  std::filesystem::copy(source_path("tests/e2e/data/melt.lmp"), lab.folder / "melt.lmp");
  const auto before = lab.contents();
  const auto run = lab.shell(quickly + " --cpus 1 -- lmp <melt.lmp");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(lab.contents(), before);
  EXPECT_THAT(run.out, HasSubstr("Nothing is tried on 1 GPU"));
  EXPECT_THAT(run.out, HasSubstr("gpuq submit --tuned=fastest -- lmp -in melt.lmp\n"));
  EXPECT_GT(lab.latest()["fastest"]["speed"], 0);
}

TEST(TuneOnSlurm, BenchmarksAndTheAdvisedRunAreJobsOfThePartition) {
  GPUQ_NEEDS_SLURM();
  AmberUser lab;
  const PrivateSlurm slurm(lab);
  const auto before = lab.contents();
  const auto run = lab.shell(quickly + " --queue gpu-test --gpus 1 --cpus 2 --slurm=--nice=1" + amber);
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(lab.contents(), before);
  EXPECT_EQ(lab.trial_folders(), "");
  EXPECT_THAT(run.out, HasSubstr("on a node with 4 × k20m and 16 cores"));
  EXPECT_THAT(run.out, HasSubstr("#SBATCH --partition=gpu-test\n"));
  EXPECT_EQ(lab.json({"jobs", "--all"}, "/0/queue"), "gpu-test");

  lab.shell("sed -i -E 's/nstlim *= *[0-9]+/nstlim=5/' md.in");
  EXPECT_EQ(lab.shell("gpuq submit --wait --tuned" + amber).status, 0);
  EXPECT_THAT(lab.read("mdout"), HasSubstr("Total wall time"));
}

}  // namespace
}  // namespace gpuq::test
