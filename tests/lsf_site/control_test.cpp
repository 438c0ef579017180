#include "lsf_site/lsf_user.h"

namespace gpuq::test {
namespace {

TEST(Bkill, AnswersForEachJob) {
  const LsfUser lab;
  lab.out("sbatch stay.sh; sbatch -H --array=1-3 stay.sh");
  lab.await_starts(1);
  const auto run = lab.shell("bkill 1 9 '2[2]'");
  EXPECT_EQ(run.out, "Job <1> is being terminated\nJob <2[2]> is being terminated\n");
  EXPECT_EQ(run.err, "Job <9>: No matching job found\n");
  EXPECT_EQ(run.status, 255);
  lab.await_states("1 2", "EXIT PSUSP EXIT PSUSP");
  EXPECT_EQ(lab.complaint("bkill 1"), "Job <1>: Job has already finished\n");
  EXPECT_EQ(lab.out("bjobs -noheader -o 'exit_code exit_reason' 1 2[2]"),
            "143 TERM_OWNER: job killed by owner\n- TERM_OWNER: job killed by owner\n");
}

TEST(Bkill, AFilterAloneTakesTheLatestButANameOrZeroTakesAll) {
  const LsfUser lab;
  lab.out("for name in md1 md2 fit fit fit; do bsub -H -q gpu -J $name -o x true; done; bsub -H -o x true");
  EXPECT_EQ(lab.out("bkill -q gpu"), "Job <5> is being terminated\n");
  EXPECT_EQ(lab.out("bkill -J 'md*' -u $USER -q gpu"),
            "Job <1> is being terminated\nJob <2> is being terminated\n");
  EXPECT_EQ(lab.out("bkill -q gpu 0"), "Job <3> is being terminated\nJob <4> is being terminated\n");
  EXPECT_EQ(lab.complaint("bkill -q gpu 0"), "No matching job found\n");
  EXPECT_EQ(lab.out("bjobs -noheader -o id"), "6\n");
}

TEST(Bkill, SendsSignals) {
  const LsfUser lab;
  lab.configure("kill_wait = '1h'");
  lab.start({}, "trap 'echo saved >>signals' USR1; trap '' INT TERM");
  lab.out("sbatch -H stay.sh");
  EXPECT_EQ(lab.out("bkill -s USR1 1"), "Job <1> is being signaled\n");
  lab.await_output("cat signals", "saved\n");
  EXPECT_EQ(lab.complaint("bkill -s USR1 2"), "Job <2>: Job has not started yet\n");
  lab.out("bkill -s SIGTERM 1 2");
  lab.await_states("1 2", "RUN EXIT");

  lab.out("bkill 1; bkill -s 9 1");
  lab.await_output("bjobs -noheader -o 'exit_code exit_reason' 1", "137 TERM_OWNER: job killed by owner\n");
}

TEST(Bstop, SuspendsWhatRunsAndHoldsWhatWaits) {
  const LsfUser lab;
  const auto job = lab.start({"--gpus", "4"});
  const auto process_state = fmt::format("cut -d' ' -f3 /proc/{}/stat", lab.leader(job).pid);
  lab.out("sbatch --gres=gpu:1 stay.sh");
  EXPECT_EQ(lab.out("bstop 1 2"), "Job <1> is being stopped\nJob <2> is being stopped\n");
  lab.await_states("", "USUSP PSUSP");
  lab.await_output(process_state, "T\n");
  EXPECT_EQ(lab.out("gpu-free"), "\n");
  EXPECT_EQ(lab.seen("bhosts -noheader"), "n1 ok - 32 4 0 0 4 0\n");
  EXPECT_THAT(lab.out("bjobs -s"), HasSubstr("\n The job was suspended by user;\n"));

  EXPECT_EQ(lab.out("bresume 0"), "Job <1> is being resumed\nJob <2> is being resumed\n");
  lab.await_states("", "RUN PEND");
  lab.let_go(job);
  lab.await_states("1 2", "DONE RUN");
  EXPECT_THAT(lab.seen("bhist -l 1"),
              HasSubstr("TIME: Suspended by the user or administrator;\nTIME: Running;\n"));
  EXPECT_EQ(lab.complaint("bresume 1"), "Job <1>: Job has already finished\n");

  lab.out("bkill -s STOP 2");
  lab.await_states("2", "USUSP");
  lab.out("bkill 2");
  lab.await_states("2", "EXIT");
}

TEST(Bpeek, ShowsBothStreamsOfARunningJob) {
  const LsfUser lab;
  lab.start({"-o", "md.out", "-e", "md.err"}, "echo step 1; echo careful >&2", "echo step 2");
  lab.out("sbatch -H --array=1-2 stay.sh");
  const std::string both = "<< output from stdout >>\nstep 1\n\n<< output from stderr >>\ncareful\n";
  EXPECT_EQ(lab.out("bpeek 1"), both);
  EXPECT_EQ(lab.out("bpeek"), both);
  EXPECT_THAT(lab.complaint("bpeek 2"), HasSubstr("such as \"2[1]\""));
  EXPECT_EQ(lab.complaint("bpeek '2[1]'"), "Job <2[1]>: Not yet started\n");

  EXPECT_THAT(lab.out("bpeek -f 1 | while read -r line; do echo $line; touch go-1; done"),
              HasSubstr("step 1\nstep 2\n\n<< output from stderr >>\n"));
  EXPECT_THAT(lab.complaint("bpeek 1"), HasSubstr("md.out\nJob <1>: Job has already finished\n"));
}

TEST(Bpeek, ShowsOnlyThisRunEvenIfItDeletesItsFiles) {
  for (const std::string start : {"true", "rm out err"}) {
    const LsfUser lab;
    lab.out("echo last run | tee out err");
    lab.folder.write("job", start + "; echo step 1; echo careful >&2; until [ -e go ]; do sleep 0.05; done");
    lab.out("bsub -o out -e err <job");
    lab.await_output("bpeek 1", "<< output from stdout >>\nstep 1\n\n<< output from stderr >>\ncareful\n");
    lab.out("touch go; gpuq wait 1");
    const std::string earlier = start == "true" ? "last run\n" : "";
    EXPECT_THAT(lab.read("out"), testing::StartsWith(earlier + "step 1\n"));
    EXPECT_THAT(lab.read("out"), HasSubstr("Successfully completed."));
    EXPECT_EQ(lab.read("err"), earlier + "careful\n");
  }
}

TEST(Bpeek, SaysWhenJobsShareAFile) {
  const LsfUser lab;
  lab.out("bsub -o out ./stay.sh; bsub -o out ./stay.sh");
  lab.await_starts(2);
  EXPECT_THAT(lab.shell("bpeek 1").err, HasSubstr("job 2 writes to"));
}

}  // namespace
}  // namespace gpuq::test
