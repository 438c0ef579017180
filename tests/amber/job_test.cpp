// The stand-in as a job with `--continue`, whose segments the test ends.

#include "bench.h"
#include "os/json.h"
#include "support/private_slurm.h"

namespace gpuq::test {
namespace {

// Other findings, such as a want of CPU, may well be true on a busy machine.
auto blames_no_stop() {
  return testing::Not(testing::ContainsRegex("stopped_early|timed_out|run_failed|job_failed"));
}

class AmberJob : public AmberBench {
 protected:
  AmberJob() {
    lab.environment["PATH"] = source_path("tests/amber/stand_in").native() + ':' + lab.environment["PATH"];
  }

  void submit(const std::string& script) const {
    lab.folder.write("job.sh", "#!/bin/bash\n#SBATCH --output=job.out\n#GPUQ --continue\n" + script);
    ASSERT_EQ(lab.gpuq({"submit", "job.sh"}).status, 0);
  }

  void await_step(const std::string& log, int step) const {
    ASSERT_TRUE(eventually([&] {
      return lab.read(log).find(fmt::format("NSTEP ={:9}", step)) != std::string::npos;
    })) << lab.read("job.out");
  }

  void requeue_at(const std::string& log, int step) const {
    await_step(log, step);
    ASSERT_EQ(lab.gpuq({"scontrol", "requeue", "1"}).status, 0);
  }
};

TEST_F(AmberJob, StagesRunOnceAndTheReportShowsOneRun) {
  lab.folder.write("min.in", "t\n &cntrl imin=1, igb=1 /\n");
  lab.folder.write("heat.in", "t\n &cntrl nstlim=9, igb=1, nmropt=1 /\n &wt type='TEMP0', istep2=9 /\n");
  submit(
      "gpuq launch sander -i min.in -p top -c start.rst7 -r min.rst7 -o min.out\n"
      "GPUQ_UNCUT=1 gpuq launch sander -i heat.in -p top -c min.rst7 -r heat.rst7 -o heat.out\n"
      "name=md\n"
      "HANG_AT=50 gpuq launch sander -i md.in -p top -c heat.rst7 -r md.rst7 -o $name.out -x md.crd\n"
      "tail -n 1 md.rst7 > last\n");
  requeue_at("md.out", 50);
  requeue_at("md.part0002.out", 50);
  EXPECT_EQ(lab.gpuq({"wait", "1"}).status, 0) << lab.read("job.out");
  EXPECT_EQ(frames(), "1.020 1.030 1.040 1.050 1.060 1.070 1.080 1.090 1.100 1.110 ");
  EXPECT_THAT(lab.read("last"), HasSubstr("1.1100000"));
  EXPECT_EQ(lab.shell("grep -c 'passed over' job.out").out, "4\n");
  EXPECT_TRUE(eventually([&] { return listing("*rst7_*") == "md.part0003.rst7_20\n"; })) << listing("*");

  const auto report = lab.gpuq({"report", "1"}).out;
  for (const auto* phrase :
       {"Amber 26 finished", "over 3 segments", "step 100 of 100; 0.000218 ns simulated"})
    EXPECT_THAT(report, HasSubstr(phrase));
  EXPECT_THAT(report, blames_no_stop());
  EXPECT_THAT(lab.gpuq({"jobs"}).out, testing::AllOf(HasSubstr("100%"), HasSubstr("3 segments")));
  EXPECT_THAT(lab.gpuq({"show", "1"}).out, HasSubstr("Segment 3"));
  EXPECT_EQ(Json::parse(lab.gpuq({"show", "1", "--json"}).out).at("wait_seconds"),
            Json::parse(lab.gpuq({"report", "1", "--json"}).out)
                .at("segments")
                .at("list")
                .at(2)
                .at("wait_seconds"));
  EXPECT_THAT(lab.gpuq({"report", "1", "--json"}).out, HasSubstr("\"ending\": \"requeued\""));
}

TEST_F(AmberJob, ARefusalEndsTheScript) {
  write_input("nstlim=100, igamd=3");
  submit("name=md\ngpuq launch sander -i $name.in -p top -c start.rst7\ntouch went-on\n");
  EXPECT_NE(lab.gpuq({"wait", "1"}).status, 0);
  EXPECT_THAT(lab.gpuq({"show", "1", "--json"}).out, HasSubstr("igamd=3"));
  EXPECT_EQ(listing("went-o[n] md[o]ut"), "went-o[n] md[o]ut\n");
}

TEST_F(AmberJob, AnInputThatCanBeSeenIsRefusedAtSubmission) {
  write_input("nstlim=100, igamd=3");
  const auto answer = [&](const std::string& script) {
    lab.folder.write("job.sh", "#!/bin/bash\n#GPUQ --continue\n" + script + '\n');
    const auto run = lab.gpuq({"submit", "--hold", "job.sh"});
    return run.status == 0 ? "" : run.err;
  };
  EXPECT_THAT(answer("cd \"$SLURM_SUBMIT_DIR\"\nmpirun -np 2 pmemd.MPI -O \\\n -i md.in -r $name.rst7"),
              testing::AllOf(HasSubstr("job.sh"), HasSubstr("igamd=3 (")));
  EXPECT_THAT(answer("gpuq launch sander -ng 2 -groupfile groups"), HasSubstr("with -groupfile"));
  for (const auto* script :
       {"GPUQ_UNCUT=1 \\\n sander -i md.in", "export GPUQ_UNCUT=1\nsander -i md.in", "cd $1\nsander -i md.in",
        "sed -i s/igamd=3// md.in\nsander -i md.in", "sander -i none.in -c md$((i-1)).rst -r md$((i)).rst"})
    EXPECT_EQ(answer(script), "") << script;
}

TEST_F(AmberJob, ARunIsNotTakenFromAJobThatIsStillAtIt) {
  const std::string script =
      "HANG_AT=50 gpuq launch sander -O -i md.in -p top -c start.rst7 -o md.out -x md.crd\n";
  submit(script);
  await_step("md.out", 50);
  submit(script);
  EXPECT_NE(lab.gpuq({"wait", "2"}).status, 0);
  EXPECT_THAT(lab.gpuq({"show", "2", "--json"}).out, HasSubstr("another job is running Amber"));
  EXPECT_EQ(frames(), "1.010 1.020 1.030 1.040 1.050 ");
}

TEST_F(AmberJob, ARunThatWasCutIsNotBegunAgainInOnePiece) {
  command.emplace_back("-O");
  submit("DIE_AT='55 after' gpuq launch " + shell_join(command) + '\n');
  EXPECT_NE(lab.gpuq({"wait", "1"}).status, 0);
  submit("GPUQ_UNCUT=1 gpuq launch " + shell_join(command) + '\n');
  EXPECT_NE(lab.gpuq({"wait", "2"}).status, 0);
  EXPECT_THAT(lab.gpuq({"show", "2", "--json"}).out, HasSubstr("is of an earlier run"));
  EXPECT_EQ(frames(), "1.010 1.020 1.030 1.040 1.050 ");
}

using AmberJobOnSlurm = AmberJob;

TEST_F(AmberJobOnSlurm, IsOneRunBetweenItsSegmentsAndAfterThem) {
  GPUQ_NEEDS_SLURM();
  const PrivateSlurm slurm(lab);
  submit("HANG_AT=70 gpuq launch sander -i md.in -p top -c start.rst7 -r md.rst7 -o md.out -x md.crd\n");
  requeue_at("md.out", 70);
  ASSERT_TRUE(eventually([&] { return lab.shell("squeue -h -j 1 -o %T").out == "PENDING\n"; }));
  EXPECT_THAT(lab.gpuq({"report", "1"}).out,
              testing::AllOf(HasSubstr("waits for its next segment"), HasSubstr("step 70 of 100")));
  // Slurm would keep it waiting for two minutes, and a node refuses it within the second of its requeue.
  lab.shell("scontrol update JobId=1 StartTime=now+2");
  EXPECT_EQ(lab.gpuq({"wait", "1"}).status, 0) << lab.read("job.out");
  EXPECT_EQ(frames(), all_frames);
  EXPECT_THAT(lab.gpuq({"report", "1"}).out,
              testing::AllOf(HasSubstr("over 2 segments"), HasSubstr("step 100 of 100; 0.0002 ns simulated"),
                             HasSubstr("Redone"), blames_no_stop()));
}

}  // namespace
}  // namespace gpuq::test
