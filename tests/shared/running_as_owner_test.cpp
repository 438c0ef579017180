#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "config/shared_folder.h"
#include "shared/in_shared_lab.h"
#include "support/fake_gpus.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

using RunningAsOwner = InSharedLab;

std::string ids_of(const LabUser& user) {
  return fmt::format("Uid:\t{0}\t{0}\t{0}\t{0}\nGid:\t{1}\t{1}\t{1}\t{1}\n", user.uid, user.gid);
}

uid_t owner_of(const Path& file) {
  struct stat facts{};
  if (lstat(file.c_str(), &facts) != 0) fail_errno("cannot look at {}", file.native());
  return facts.st_uid;
}

os::ProcessId process_numbered(const std::string& pid) {
  return os::find_process(std::stoi(pid)).value().id;
}

void restart_with_idle_cards(SharedLab& lab, std::string_view settings) {
  Lab source;
  const FakeGpus gpus(source);
  lab.root.shell(fmt::format("gpuq daemon stop; install -m 644 {}/libnvidia-ml.so.1 {} {}",
                             source.environment["LD_LIBRARY_PATH"], source.environment["FAKE_NVML"],
                             lab.top().native()));
  for (auto* user : {&lab.root, &lab.ann, &lab.bob}) user->environment.erase("GPUQ_MACHINE");
  lab.root.environment["LD_LIBRARY_PATH"] = lab.top();
  lab.root.environment["FAKE_NVML"] = lab.top() / "fake-nvml";
  lab.configure(fmt::format("lease_folder = '{}/locks'\n{}", lab.top().native(), settings));
  lab.start_daemon();
}

TEST_F(RunningAsOwner, EachJobHasItsOwnersIdsAndNoRightOrDescriptorOfRoots) {
  for (const auto* user : {&lab->ann, &lab->bob}) {
    const auto job = user->submit({"--gpus=1"}, R"(
        grep -E '^(Uid|Gid|CapPrm|CapEff):' /proc/self/status; id -G
        for fd in /proc/$$/fd/*; do readlink $fd; done | sed 's/-[0-9a-f]\{16\}//' | sort -u >descriptors)");
    ASSERT_EQ(user->wait(job), 0);
    EXPECT_EQ(user->output(job), ids_of(*user) + "CapPrm:\t0000000000000000\nCapEff:\t0000000000000000\n" +
                                     user->shell("id -G").out);
    EXPECT_EQ(owner_of(user->folder / ("gpuq-" + job + ".out")), user->uid);
    EXPECT_EQ(user->field(job, "user"), user->name);
    EXPECT_EQ(user->shell("grep -v -e ^pipe: -e ^$HOME descriptors").out,
              "/dev/null\n/memfd:gpuq-job (deleted)\n");
  }
}

TEST_F(RunningAsOwner, AJobHasItsSubmittersHardLimitsAndNotTheDaemons) {
  const auto& ann = lab->ann;
  ann.shell(
      "ulimit -n 321; ulimit -Sn 200; ulimit -l 32; gpuq submit -- bash -c "
      "'ulimit -Sn; ulimit -Hn; ulimit -Hl; ulimit -n 322 2>/dev/null || echo refused'");
  ASSERT_EQ(ann.wait("1"), 0);
  EXPECT_EQ(ann.output("1"), "200\n321\n32\nrefused\n");
}

TEST_F(RunningAsOwner, APathThatLeadsToRootsFileFailsAsTheUser) {
  const auto& ann = lab->ann;
  const auto roots = lab->top() / "roots-file";
  os::write_file(roots, "root's secret\n", 0600);
  ann.shell("ln -s " + roots.native() + " now");
  EXPECT_THAT(said(ann, "gpuq submit -o now true"), HasSubstr("Permission denied"));

  // The links are made after the commands' own checks.
  ann.shell("touch in; gpuq submit --hold -o out true; sbatch -H -i in --wrap cat; bsub -H -oo lsf true");
  ann.shell(
      fmt::format("for name in out in lsf; do ln -sf {} $name; done; gpuq release 1 2 3", roots.native()));
  for (const auto* job : {"1", "2", "3"}) {
    EXPECT_NE(ann.wait(job), 0);
    EXPECT_THAT(ann.field(job, "cause"), HasSubstr("Permission denied"));
  }

  // Nor does the line that tells of a cancellation go there, or an administrator's look at the output.
  const auto job = ann.start({"-o", "late"}, "ln -sf " + roots.native() + " late");
  EXPECT_THAT(said(lab->root, "gpuq logs " + job), HasSubstr("Permission denied"));
  ann.gpuq({"cancel", "--wait", job});
  EXPECT_EQ(os::read_file(roots), "root's secret\n");
  EXPECT_THAT(ann.shell("cat slurm-*").out, Not(HasSubstr("secret")));
}

TEST_F(RunningAsOwner, AJobCannotKillItsSupervisorOrPassItselfOffAsFinished) {
  const auto& ann = lab->ann;
  const auto job = ann.start({"--gpus=4"}, R"(
      exec 2>/dev/null
      kill -KILL $PPID && echo killed; kill -STOP $PPID && echo stopped; cat /proc/$PPID/environ
      roots=$(dirname $(readlink $GPUQ_JOB_ATTEMPT/control))
      result='{"format":1,"outcome":{"state":"completed"}}'
      echo $result >$roots/result && echo wrote; rm -f $roots/control && echo removed
      echo $result >$GPUQ_JOB_ATTEMPT/result; rm $GPUQ_JOB_ATTEMPT/{started,control})");
  const auto next = lab->bob.submit({"--gpus=1"}, "true");
  lab->root.shell("gpuq daemon stop; gpuq daemon start");
  EXPECT_EQ(ann.shell("grep -v notice: gpuq-1.out").out, "");
  EXPECT_EQ(ann.field(job, "state"), "running");
  EXPECT_EQ(ann.field(next, "state"), "waiting");
  ann.let_go(job);
  EXPECT_EQ(lab->bob.wait(next), 0);
}

TEST_F(RunningAsOwner, AJobCannotTalkItsSupervisorOutOfItsTimeLimit) {
  const auto& ann = lab->ann;
  const auto job = ann.submit({"--time=1s"}, R"(cd $GPUQ_JOB_ATTEMPT; exec perl -MIO::Socket::UNIX -e '
      print {IO::Socket::UNIX->new("control") or die} "time-limit 0\nsuspend\n"; sleep')");
  ASSERT_TRUE(eventually([&] { return ann.field(job, "ended") != "null"; }));
  EXPECT_EQ(ann.field(job, "state"), "timeout");
}

TEST_F(RunningAsOwner, WhatAJobLeavesInItsFoldersStallsNobody) {
  lab->configure(fmt::format("scratch = ['{}/scratch']", lab->top().native()));
  const auto& ann = lab->ann;
  const auto job = ann.start({"--gpus=1"}, R"(
      mkfifo $GPUQ_SCRATCH/.gpuq-scratch.new; cd $GPUQ_JOB_ATTEMPT
      until mkdir summary.new; do :; done; rm -f summary; mkdir steps; mkfifo summary streams steps/0
      ln -s /dev/zero steps/1; echo '[1]' >steps/2; truncate -s 1T steps/3; cd)");
  EXPECT_EQ(said(lab->root, "scancel -b -s CONT " + job + " && scancel -Q -s CONT " + job), "0\n");
  EXPECT_EQ(lab->root.field(job, "state"), "running");

  ann.shell(R"(cd $GPUQ_HOME/users/$UID/attempts/*; rm summary; echo '{"format":1, "sampled":'$(date +%s000)',
      "engine":"\u001b[2J", "progress":7, "ns_per_day":12.5, "expected_finish":9000000000000000000,
      "cards":[{"idle_since":0},{"idle_since":0}]}' >summary)");
  EXPECT_EQ(
      lab->bob.shell("gpuq jobs && gpuq jobs --json && gpuq gpus && gpuq metrics && bjobs -u all -l").err,
      "");
  EXPECT_EQ(lab->bob.field(job, "ns_per_day"), "12.5");
  for (const auto* key : {"engine", "progress", "expected_finish"})
    EXPECT_EQ(lab->bob.field(job, key), "null");
  ann.let_go(job);
  EXPECT_EQ(ann.wait(job), 0);
}

TEST_F(RunningAsOwner, AUserWhoSpoilsTheirOwnFolderFailsOnlyTheirOwnJobs) {
  const auto& ann = lab->ann;
  ASSERT_EQ(ann.wait(ann.submit({}, "true")), 0);
  ann.shell("chmod 0 $GPUQ_HOME/users/$UID");
  const auto job = ann.submit({}, "true");
  EXPECT_NE(ann.wait(job), 0);
  EXPECT_THAT(ann.field(job, "cause"), HasSubstr("Permission denied"));
  EXPECT_EQ(lab->bob.wait(lab->bob.submit({}, "true")), 0);
  EXPECT_EQ(lab->bob.json({"daemon", "status"}, "/problems"), "[]");
}

TEST_F(RunningAsOwner, ScratchIsTheOwnersAndIsRemovedWithTheOwnersRights) {
  const auto& ann = lab->ann;
  const auto root = lab->top() / "disk/scratch";
  lab->configure(fmt::format("scratch = ['{}']\nscratch_keep = '0s'", root.native()));
  const auto job = ann.start({}, "touch $GPUQ_SCRATCH/hers");
  EXPECT_EQ(owner_of(root / job), ann.uid);
  EXPECT_THAT(said(lab->bob, "ls " + (root / job).native()), HasSubstr("Permission denied"));

  make_public_folder(root / job / "roots", 0755);
  os::write_file(root / job / "roots/file", "");
  ann.let_go(job);
  ASSERT_TRUE(
      eventually([&] { return os::read_file(lab->home() / "daemon.log").find("rm:") != std::string::npos; }));
  EXPECT_FALSE(exists(root / job / "hers"));
  EXPECT_TRUE(exists(root / job / "roots/file"));

  chmod(root.c_str(), 0755);
  EXPECT_THAT(said(ann, "gpuq submit true"), HasSubstr("`chmod 1777 " + root.native() + "`"));
}

TEST_F(RunningAsOwner, MailIsSentAsTheOwnerWithoutRootsEnvironmentOrLog) {
  const auto& ann = lab->ann;
  lab->root.shell("gpuq daemon stop; ROOTS_SECRET=1 gpuq daemon start");
  lab->configure(fmt::format(R"(mail_command = ["sh", "-c", """cd {}
      (id -un; echo "$0 $ROOTS_SECRET"; readlink /proc/$$/fd/2 | cut -d: -f1; grep Subject) >draft; mv draft letter"""])",
                             ann.folder.native()));
  ann.shell("sbatch -J md --mail-type=END --wrap true");
  ASSERT_TRUE(eventually([&] { return !ann.read("letter").empty(); }));
  EXPECT_EQ(ann.read("letter"),
            fmt::format("{0}\n{0} \npipe\nSubject: gpuq job 1 (md) ended (completed)\n", ann.name));
}

TEST_F(RunningAsOwner, TheSamplerIsTheOwnersAndOnlyTheOwnerReadsItsHistory) {
  const auto& ann = lab->ann;
  const auto job = ann.start({});
  ASSERT_TRUE(eventually([&] { return lab->bob.field(job, "sampled") != "null"; }));
  const auto nursery = fmt::format("$(pgrep -x gpuq-nursery -P {})", ann.json({"daemon", "status"}, "/pid"));
  EXPECT_EQ(ann.shell("grep -E '^[UG]id:' /proc/$(pgrep -x gpuq-sampler -P " + nursery + ")/status").out,
            ids_of(ann));
  ann.let_go(job);
  ASSERT_EQ(ann.wait(job), 0);
  EXPECT_THAT(ann.gpuq({"report", job}).out, HasSubstr("No MD program was seen"));
  EXPECT_THAT(said(lab->bob, "gpuq report " + job), HasSubstr("only its owner or an administrator"));
}

TEST_F(RunningAsOwner, WithADriverCardsAreSampledAsTheOwnerAndTheJobHasNoLeaseToEnd) {
  restart_with_idle_cards(*lab, "");
  const auto job = lab->ann.start({"--gpus=1"}, "ls -l /proc/$$/fd");
  EXPECT_TRUE(eventually([&] { return lab->bob.field(job, "gpu_utilisation_percent") != "null"; }));
  EXPECT_EQ(owner_of(lab->home() / "users" / std::to_string(lab->ann.uid) / "probe"), lab->ann.uid);
  EXPECT_THAT(lab->ann.output(job), Not(HasSubstr("/locks/")));
  EXPECT_EQ(lab->root.shell("flock -n ../locks/" + lab->ann.field(job, "gpu_uuids/0") + " true").status, 1);
}

TEST_F(RunningAsOwner, AnIdleJobIsCancelledAndTheNewsIsSentAsItsOwner) {
  const auto& ann = lab->ann;
  restart_with_idle_cards(*lab, fmt::format(R"(sample_interval = '1s'
      notify_command = ['sh', '-c', 'echo $GPUQ_NOTIFY_EVENT $(id -run) $(id -un) >>{}/news']
      idle = {{warn_after = '1s', cancel_after = '1s'}})",
                                            ann.folder.native()));
  const auto job = ann.submit_gated({"--gpus=1"});
  ASSERT_TRUE(eventually([&] { return ann.field(job, "state") == "cancelled"; }));
  EXPECT_THAT(ann.field(job, "cause"), HasSubstr("idle.cancel_after"));
  const auto news = fmt::format("idle-cancel {0} {0}\n", ann.name);
  EXPECT_TRUE(eventually([&] { return ann.read("news").find(news) != std::string::npos; }));
}

TEST_F(RunningAsOwner, StepsFarmsAndInteractiveJobsWork) {
  const auto& ann = lab->ann;
  const auto twice = fmt::format("{0}\n{0}\n", ann.name);
  EXPECT_EQ(ann.shell("srun -n2 id -un").out, twice);
  EXPECT_EQ(ann.shell("bsub -I cat 2>/dev/null | tail -1", "typed\n").out, "typed\n");
  EXPECT_EQ(ann.shell("salloc -n2 srun id -un").out, twice);

  EXPECT_EQ(ann.shell("sbatch -W -o steps -n2 --gres=gpu:2 --wrap 'srun id -un'").status, 0);
  EXPECT_EQ(ann.read("steps"), twice);
  EXPECT_THAT(ann.shell("sacct -j4 -nP -o jobid").out, HasSubstr("4.0\n"));

  ann.shell("printf 'id -un >one\\nid -un >two\\n' >list");
  EXPECT_EQ(ann.wait(ann.submit({"--gpus=2"}, "gpuq farm list")), 0);
  EXPECT_EQ(ann.read("one") + ann.read("two"), twice);
  EXPECT_TRUE(eventually([&] { return ann.shell("ls -A $GPUQ_HOME/users/$UID/attempts").out.empty(); }));
}

TEST_F(RunningAsOwner, AnInteractiveJobEndsWithItsCommandEvenAfterARestart) {
  const auto& ann = lab->ann;
  lab->bob.start({"--gpus=4"});
  const auto client = ann.shell("srun --gres=gpu:1 true & echo $!").out;
  ASSERT_TRUE(eventually([&] { return ann.shell("squeue -h --me").out.find("PD") != std::string::npos; }));
  // It must not ask the daemon anything meanwhile, or it might give up by itself.
  os::send_signal(process_numbered(client), SIGSTOP);
  lab->root.shell("gpuq daemon stop; gpuq daemon start");
  EXPECT_EQ(ann.field("2", "state"), "waiting");
  kill_now(process_numbered(client));
  ann.wait("2");
  EXPECT_EQ(ann.field("2", "state"), "cancelled");
}

TEST_F(RunningAsOwner, AnHeirEndsWhatIsLeftAndARequeuedJobIsStillItsOwners) {
  const auto& ann = lab->ann;
  const auto job = ann.start({"--gpus=1"}, "id -un >>runs");
  const auto leader = process_numbered(ann.read("leader-" + job));
  kill_now(process_numbered(ann.read("supervisor-" + job)));
  ann.wait(job);
  EXPECT_EQ(ann.field(job, "state"), "interrupted");
  EXPECT_FALSE(os::is_alive(leader));
  EXPECT_THAT(ann.output(job), HasSubstr("its supervisor was killed"));

  ann.let_go(job);
  EXPECT_EQ(said(lab->root, "scontrol requeue " + job), "0\n");
  EXPECT_EQ(ann.wait(job), 0);
  EXPECT_EQ(ann.read("runs"), fmt::format("{0}\n{0}\n", ann.name));
}

}  // namespace
}  // namespace gpuq::test
