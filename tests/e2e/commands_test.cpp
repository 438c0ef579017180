// What the commands that follow jobs print, and what submission refuses.

#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

using testing::ContainsRegex;

TEST(Commands, JobsListsTheUnfinishedAndTheLastTenFinished) {
  const QueueLab lab;
  EXPECT_EQ(lab.json({"jobs"}, ""), "[]");
  lab.start({"-g2", "--name=long run"});
  for (int count = 0; count < 11; ++count) lab.wait(lab.submit({}, "exit 3"));
  lab.submit({"-g4"}, "true");
  EXPECT_EQ(lab.shell("gpuq jobs --json | jq -c 'map(.id)'").out, "[1,3,4,5,6,7,8,9,10,11,12,13]\n");
  EXPECT_EQ(lab.shell("gpuq jobs --all --json | jq length").out, "13\n");
  EXPECT_THAT(lab.gpuq({"jobs"}).out, AllOf(ContainsRegex("\n1 +long run +running +0,1 \\(P2P\\)"),
                                            ContainsRegex("\n12 .* failed .* exit code 3\n"),
                                            ContainsRegex("\n13 .* waiting +needs 4 .* GPUs\n")));
}

TEST(Commands, GpusNamesEachCardsJobAndInventsNoLoad) {
  const QueueLab lab;
  lab.start({"-g1", "--name=equil"});
  EXPECT_THAT(lab.gpuq({"gpus"}).out, AllOf(ContainsRegex("\n0 +Tesla K20m .* allocated +1 \\(equil\\)\n"),
                                            ContainsRegex("\n3 .* free"), HasSubstr("simulated")));
  EXPECT_EQ(lab.json({"gpus"}, "/gpus/0/job"), "1");
  EXPECT_EQ(lab.json({"gpus"}, "/gpus/0/utilisation_percent"), "null");
}

TEST(Commands, LogsFollowsAJobFromBeforeItsStartToItsEnd) {
  const QueueLab lab;
  lab.folder.write("md.log", "from an earlier run\n");
  const auto job =
      lab.submit_gated({"--hold", "-o", "md.log", "-e", "md.err"}, "echo first; echo oops >&2", "echo last");
  EXPECT_THAT(lab.gpuq({"logs", job}).err, HasSubstr("has not started"));
  lab.shell("(gpuq logs -f 1 2>said; echo status $?) >followed &");
  ASSERT_TRUE(eventually([&] { return !lab.read("said").empty(); }));
  lab.gpuq({"release", job});
  ASSERT_TRUE(eventually([&] { return lab.read("followed") == "first\n"; }));
  lab.let_go(job);
  EXPECT_TRUE(eventually([&] { return lab.read("followed") == "first\nlast\nstatus 0\n"; }));
  EXPECT_EQ(lab.gpuq({"logs", "--errors", job}).out, "oops\n");
}

TEST(Commands, LogsStopsFollowingWhenNobodyReads) {
  const QueueLab lab;
  lab.start({}, "echo only line");
  EXPECT_EQ(lab.shell("gpuq logs -f 1 | head -1").out, "only line\n");
}

TEST(Commands, WaitAllFollowsSuccessorsAndReportsTheFirstFailure) {
  const QueueLab lab;
  lab.submit({"--hold"}, "gpuq submit --hold -- sh -c 'exit 6'");
  lab.shell("(gpuq wait --all; echo status $?) >said 2>&1 &");
  for (const auto* job : {"1", "2"}) {
    ASSERT_TRUE(eventually(
        [&] { return lab.read("said").find(fmt::format("job {} is held", job)) != std::string::npos; }));
    lab.gpuq({"release", job});
  }
  EXPECT_TRUE(
      eventually([&] { return lab.read("said").ends_with("Job 2 failed (exit code 6).\nstatus 6\n"); }));
}

TEST(Commands, AWrongNumberIsAnErrorButTheOthersAreActedOn) {
  const QueueLab lab;
  const auto job = lab.submit({"--hold"}, "true");
  for (const auto* command : {"jobs", "show", "logs", "why", "wait", "hold", "release", "cancel"}) {
    const auto run = lab.gpuq({command, "99"});
    EXPECT_EQ(run.status, 1) << command;
    EXPECT_THAT(run.err, HasSubstr("there is no job 99")) << command;
    EXPECT_THAT(lab.gpuq({command, "first"}).err, HasSubstr("'first'")) << command;
  }
  EXPECT_EQ(lab.gpuq({"cancel", "99", job}).status, 1);
  EXPECT_EQ(lab.gpuq({"why", job}).out, "Job 1 was cancelled before it started.\n");
  EXPECT_THAT(lab.gpuq({"cancel", job}).err, HasSubstr("already finished"));
}

TEST(Commands, ANameCannotDriveTheTerminalAndArrivesIntact) {
  QueueLab lab;
  const std::string name = "caf\xe9\x1b[2J\n{id}$(touch owned)";
  lab.environment["SAMPLE"] = name;
  const auto job = lab.start({"-g1", "--name", name}, R"(printf '%s|%s' "$GPUQ_JOB_NAME" "$SAMPLE")");
  EXPECT_EQ(lab.output(job), name + '|' + name);
  for (const auto& command : std::vector<Words>{{"jobs"}, {"gpus"}, {"show", job}}) {
    EXPECT_THAT(lab.gpuq(command).out, HasSubstr(R"(caf\xe9\x1b[2J\x0a{id})")) << command[0];
  }
  EXPECT_THAT(lab.gpuq({"jobs", "--json"}).out, Not(HasSubstr("\x1b")));
}

TEST(Commands, ColourGoesOnlyToATerminal) {
  QueueLab lab;
  lab.environment["TERM"] = "xterm";
  lab.start({});
  EXPECT_THAT(lab.gpuq({"jobs"}).out, Not(HasSubstr("\x1b[")));
  EXPECT_THAT(lab.shell("script -qc 'gpuq jobs' /dev/null").out, HasSubstr("\x1b["));
  EXPECT_THAT(lab.shell("NO_COLOR=1 script -qc 'gpuq jobs' /dev/null").out,
              AllOf(HasSubstr("running"), Not(HasSubstr("\x1b["))));
}

TEST(Commands, WhatCouldOnlyFailIsRefusedAtOnce) {
  const QueueLab lab;
  lab.folder.write("lost.sh", "#!/no/such/python\n#GPUQ --gpus 1\n");
  lab.folder.write("results/file", "");
  lab.folder.write("windows.py", "#!/usr/bin/env python3\r\nprint(1)\r\n");
  const std::vector<std::pair<Words, std::string>> cases{
      {{"-o", "missing/out", "true"}, "missing does not exist"},
      {{"-e", "results", "true"}, "results is a folder"},
      {{"-o", "results/file/out", "true"}, "Not a directory"},
      {{"-o", "~/md.out", "true"}, "~ and $ are not expanded"},
      {{"-o", "./lost.sh", "lost.sh"}, "would overwrite the script"},
      {{"./windows.py"}, "CRLF line ends"},
      {{"--chdir=nowhere", "true"}, "cannot run in"},
      {{"--", "pmemd.nowhere"}, "no script or program 'pmemd.nowhere'"},
      {{"lost.sh"}, "#! line names '/no/such/python'"},
      {{"--name", std::string(5000, 'x'), "true"}, "limit of 4K"},
  };
  for (auto [words, cause] : cases) {
    words.insert(words.begin(), "submit");
    const auto run = lab.gpuq(words);
    EXPECT_EQ(run.status, 1) << cause;
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
  EXPECT_EQ(lab.json({"jobs"}, ""), "[]");
}

TEST(Commands, AnOutputFolderThatIsReadOnlyIsRefused) {
  const QueueLab lab;
  // Root may write anywhere, but nobody can make a file in /proc.
  const auto run = lab.gpuq({"submit", "-o", "/proc/md.out", "true"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("cannot write output in /proc"));
}

}  // namespace
}  // namespace gpuq::test
