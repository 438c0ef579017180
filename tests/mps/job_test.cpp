// Jobs that ask for MPS, on a fake driver and a stand-in for MPS.

#include "mps/mps_lab.h"
#include "support/private_slurm.h"
#include "support/shared_lab.h"

namespace gpuq::test {
namespace {

const Words with_mps{"--gpus", "1", "--mps"};

TEST(JobMps, CancellingOneOfTwoLeavesTheOtherRunningAndNothingOutlivesItsJob) {
  const MpsLab lab(2);
  if (std::stoi(lab.json({"topo"}, "/sockets/0/cores")) < 2) GTEST_SKIP() << "two jobs need two cores";
  const auto first = lab.submit(with_mps, "cuda-witness --stay & cuda-witness --stay");
  ASSERT_TRUE(lab.journal.awaits("client", 2));
  const auto second = lab.start(with_mps, "", "cuda-witness");
  const auto first_server = lab.journal.process("server", 0);
  const auto second_server = lab.journal.process("server", 1);

  lab.gpuq({"cancel", "--wait", first});
  EXPECT_FALSE(os::is_alive(first_server));
  EXPECT_FALSE(lab.journal.lives(lab.journal.pid("daemon", 0)));
  EXPECT_FALSE(exists(lab.journal.folder(0)));
  EXPECT_EQ(lab.state(second), "running");
  EXPECT_TRUE(os::is_alive(second_server));

  lab.let_go(second);
  EXPECT_EQ(lab.wait(second), 0);
  EXPECT_THAT(lab.output(second), testing::EndsWith(lab.field(second, "gpu_uuids/0") + '\n'));
  EXPECT_EQ(lab.journal.all("client").size(), 3);
  EXPECT_EQ(lab.field(second, "cause"), "null");
  lab.journal.expect_orderly_end();
}

TEST(JobMps, CardsKeepTheirNumbersOnlyWhereTheDaemonDoes) {
  for (const int card : {3, 1}) {
    MpsLab lab;
    lab.leave_only(card, 4);
    const auto job = lab.submit(with_mps, "echo $CUDA_VISIBLE_DEVICES; cuda-witness");
    EXPECT_EQ(lab.wait(job), 0);
    const auto uuid = lab.gpus.uuid(card);
    EXPECT_THAT(lab.output(job), testing::EndsWith(fmt::format("\n{}\n{}\n", card == 3 ? "0" : uuid, uuid)));
    EXPECT_EQ(lab.journal.all("client").size(), 1);
  }
}

TEST(JobMps, AFarmUsesTheJobsDaemonAndAJobSubmittedFromItDoesNot) {
  const MpsLab lab(1);
  lab.write_list(2, "cuda-witness");
  const auto job = lab.submit(
      with_mps,
      "gpuq farm --per-gpu 2 list; gpuq submit -o inner sh -c 'echo ${CUDA_MPS_PIPE_DIRECTORY-none}'");
  EXPECT_EQ(lab.wait(job), 0) << lab.output(job);
  EXPECT_EQ(lab.wait("2"), 0);
  EXPECT_EQ(lab.read("inner"), "none\n");
  EXPECT_EQ(lab.journal.all("daemon").size(), 1);
  EXPECT_EQ(lab.journal.all("client").size(), 2);
  EXPECT_THAT(lab.shell("CUDA_MPS_PIPE_DIRECTORY=$PWD gpuq submit --gpus 1 true").err,
              HasSubstr("does not inherit CUDA_MPS_PIPE_DIRECTORY"));
}

TEST(JobMps, EndsInOrderAtATimeLimitAndARequeue) {
  const MpsLab lab(1);
  const auto job = lab.submit({"--gpus", "1", "--mps", "--time", "1h"}, "cuda-witness --stay");
  ASSERT_TRUE(lab.journal.awaits("client", 1));
  EXPECT_EQ(lab.gpuq({"scontrol", "requeue", job}).status, 0);
  ASSERT_TRUE(lab.journal.awaits("client", 2));
  EXPECT_THAT(lab.journal.text(), HasSubstr("quit with 0 clients\nexit\ndaemon"));
  lab.gpuq({"cancel", "--wait", job});

  const auto brief = lab.submit({"--gpus", "1", "--mps", "--time", "1s"}, "cuda-witness --stay");
  lab.wait(brief);
  EXPECT_THAT(lab.field(brief, "cause"), HasSubstr("time limit"));
  lab.journal.expect_orderly_end();
}

TEST(JobMps, ServesTheJobToItsEndWhenTheSupervisorIsKilled) {
  const MpsLab lab(1);
  const auto job = lab.start(with_mps, "trap 'cuda-witness; exit' TERM");
  kill_now(lab.supervisor(job));
  lab.wait(job);
  EXPECT_EQ(lab.state(job), "interrupted");
  EXPECT_EQ(lab.journal.all("client").size(), 1);
  lab.journal.expect_orderly_end();
}

TEST(JobMps, LeavesNoServerWhenItsKeeperIsKilled) {
  const MpsLab lab(1);
  const auto job = lab.start(with_mps);
  const auto server = lab.journal.process("server");
  kill_now(os::find_process(os::find_process(lab.journal.pid("daemon")).value().parent).value().id);
  lab.let_go(job);
  EXPECT_EQ(lab.wait(job), 0);
  EXPECT_FALSE(os::is_alive(server));
  EXPECT_THAT(lab.journal.remains(), IsEmpty());
}

TEST(JobMps, IsNotSuspendedWithItsJob) {
  const MpsLab lab(1);
  const auto job = lab.start(with_mps);
  EXPECT_EQ(lab.gpuq({"bstop", job}).status, 0);
  const auto is_stopped = [](pid_t pid) {
    return os::read_file(fmt::format("/proc/{}/stat", pid)).find(") T ") != std::string::npos;
  };
  ASSERT_TRUE(eventually([&] { return is_stopped(lab.leader(job).pid); }));
  EXPECT_FALSE(is_stopped(lab.journal.pid("server")));
  lab.gpuq({"cancel", "--wait", job});
  lab.journal.expect_orderly_end();
}

TEST(JobMps, GoesOnWithItsOwnCardWhenTheDaemonDies) {
  MpsLab lab;
  lab.leave_only(1, 4);
  const auto job = lab.start(with_mps, "", "cuda-witness");
  kill_now(lab.journal.process("daemon"));
  EXPECT_TRUE(eventually([&] { return lab.output(job).find("has died. Runs that") != std::string::npos; }));
  lab.let_go(job);
  EXPECT_EQ(lab.wait(job), 0);
  EXPECT_THAT(lab.output(job), testing::EndsWith(lab.gpus.uuid(1) + '\n'));
  EXPECT_THAT(lab.journal.remains(), IsEmpty());
}

TEST(JobMps, GoesWithoutUnlessItsCardIsExclusive) {
  MpsLab lab(1);
  lab.environment["FAKE_MPS_FAULT"] = "exit";
  EXPECT_EQ(lab.wait(lab.submit(with_mps, "true")), 0);
  EXPECT_THAT(lab.output("1"), HasSubstr("take turns"));
  EXPECT_THAT(lab.field("1", "notices"), HasSubstr("Unable to open the driver"));

  lab.set_exclusive(0);
  EXPECT_NE(lab.wait(lab.submit(with_mps, "touch ran")), 0);
  EXPECT_THAT(lab.output("2"), HasSubstr("GPU 0 is in exclusive-process mode"));
  EXPECT_FALSE(exists(lab.folder / "ran"));
}

TEST(JobMps, WorksOnAFractionOfACard) {
  const MpsLab lab(1);
  if (std::stoi(lab.json({"topo"}, "/sockets/0/cores")) < 2) GTEST_SKIP() << "two jobs need two cores";
  const auto first = lab.start({"--gpus", "1/2", "--mps"}, "cuda-witness");
  EXPECT_EQ(lab.wait(lab.submit({"--gpus", "1/2", "--mps"}, "cuda-witness")), 0);
  EXPECT_TRUE(lab.journal.lives(lab.journal.pid("server", 0)));
  EXPECT_FALSE(lab.journal.lives(lab.journal.pid("server", 1)));
  EXPECT_EQ(lab.state(first), "running");
}

TEST(JobMps, IsAskedForInEachDialect) {
  const QueueLab lab;
  for (const auto& [lines, asks, remark] : {
           std::tuple{"#GPUQ --gpus 1 --mps", true, ""},
           {"#SBATCH --gres=gpu:1\n#GPUQ --mps", true, ""},
           {"#BSUB -gpu num=1:mps=YES", true, ""},
           {"#BSUB -gpu num=1:mps=no", false, ""},
           {"#BSUB -gpu num=2:mps=per_gpu", true, "one MPS daemon serves all"},
           {"#BSUB -gpu mps=yes,shared", true, "shared with no other job"},
           {"#BSUB -gpu mps=per_socket,nocvd", true, "always sets CUDA_VISIBLE_DEVICES"},
           {"#GPUQ --mps", false, "so --mps has no effect"},
       }) {
    const auto run = lab.gpuq({"check", "-"}, fmt::format("#!/bin/sh\n{}\ntrue\n", lines));
    EXPECT_EQ(run.out.find("\nMPS") != std::string::npos, asks) << lines << run.err;
    EXPECT_THAT(run.err, HasSubstr(remark));
    EXPECT_EQ(run.err.find("MPS") != std::string::npos, asks && *remark != '\0') << run.err;
  }
  EXPECT_THAT(lab.gpuq({"check", "-"}, "#BSUB -gpu mps=yes,sharde\ntrue\n").err, HasSubstr("sharde"));
  EXPECT_THAT(lab.gpuq({"check", "-"}, "#SBATCH --gres=mps:50\ntrue\n").err, HasSubstr("#GPUQ --mps"));
  EXPECT_THAT(lab.gpuq({"translate", "-"}, "#BSUB -gpu mps=yes\ntrue\n").out, HasSubstr("\n#GPUQ --mps\n"));

  const auto job = lab.submit(with_mps, "true");
  EXPECT_EQ(lab.wait(job), 0);
  EXPECT_THAT(lab.output(job), HasSubstr("the cards are simulated, so no MPS daemon is started"));
  EXPECT_EQ(lab.field(job, "request/mps"), "true");
  EXPECT_THAT(lab.gpuq({"show", job}).out, HasSubstr("MPS, "));
}

TEST(JobMps, RunsAsTheOwnerBehindTheFencesOfASharedQueue) {
  if (const auto obstacle = SharedLab::obstacle(); !obstacle.empty()) GTEST_SKIP() << obstacle;
  SharedLab lab(SharedLab::Daemon::NotYet);
  // Other users may be unable to enter the build folder.
  for (const auto& file : {build_path("tests/fake_nvml/libnvidia-ml.so.1"),
                           source_path("tests/mps/stand_in") / mps::control_program})
    std::filesystem::copy(file, lab.top());
  os::write_file(lab.top() / "facts", fmt::format("card 0 GPU-{} 0 16\n", lab.top().filename().native()));
  std::filesystem::permissions(lab.top() / "facts", std::filesystem::perms(0666));
  for (auto* user : {&lab.root, &lab.ann, &lab.bob}) {
    user->environment.erase("GPUQ_MACHINE");
    user->environment["LD_LIBRARY_PATH"] = lab.top();
    user->environment["FAKE_NVML"] = lab.top() / "facts";
  }
  lab.ann.environment["PATH"].insert(0, lab.top().native() + ':');
  lab.ann.environment["FAKE_MPS_JOURNAL"] = lab.ann.folder / "journal";
  lab.start_daemon();

  const MpsJournal journal(lab.ann.folder / "journal");
  const auto job = lab.ann.start(with_mps, "cat /proc/self/cgroup >cgroup");
  const auto server = Path("/proc") / std::to_string(journal.pid("server"));
  EXPECT_THAT(os::read_file(server / "status"),
              HasSubstr(fmt::format("Uid:\t{0}\t{0}\t{0}\t{0}", lab.ann.uid)));
  EXPECT_EQ(os::read_file(server / "cgroup"), lab.ann.read("cgroup"));
  lab.ann.let_go(job);
  EXPECT_EQ(lab.ann.wait(job), 0);
  journal.expect_orderly_end();
}

TEST(MpsOnSlurm, AFarmHasADaemonOnEachNodeAndTheJobsOwnOnTheFirst) {
  GPUQ_NEEDS_SLURM();
  MpsLab lab;
  const PrivateSlurm slurm(lab);
  lab.gpus.attach(lab);
  lab.write_list(4,
                 "echo $SLURMD_NODENAME $CUDA_MPS_PIPE_DIRECTORY $(cuda-witness) >>places; "
                 "until [ $(wc -l <places) -ge 4 ]; do sleep 0.2; done");
  const auto job =
      lab.submit({"--nodes", "2", "--gpus", "1", "--cpus", "2", "--mps"}, "gpuq farm --per-gpu 2 list");
  EXPECT_EQ(lab.wait(job), 0) << lab.output(job);
  EXPECT_EQ(lab.shell("grep GPU- places | sort | uniq -c | awk '{ print $1 }'").out, "2\n2\n")
      << lab.output(job);
  EXPECT_THAT(lab.journal.all("daemon"), SizeIs(2));
  EXPECT_THAT(lab.journal.all("client"), SizeIs(4));
  lab.journal.expect_orderly_end();
}

TEST(MpsOnSlurm, ACancelledJobKeepsItsDaemonUntilItHasEnded) {
  GPUQ_NEEDS_SLURM();
  MpsLab lab;
  const PrivateSlurm slurm(lab);
  lab.gpus.attach(lab);
  const auto job =
      lab.submit(with_mps, "trap 'cuda-witness; exit' TERM; touch ready; while :; do sleep 0.1; done");
  ASSERT_TRUE(eventually([&] { return exists(lab.folder / "ready"); })) << lab.output(job);
  lab.gpuq({"cancel", "--wait", job});
  EXPECT_TRUE(eventually([&] { return lab.journal.remains().empty(); }));
  EXPECT_EQ(lab.journal.all("client").size(), 1) << lab.output(job);
  lab.journal.expect_orderly_end();
}

}  // namespace
}  // namespace gpuq::test
