#include <csignal>

#include "support/expect.h"
#include "support/fake_gpus.h"
#include "support/queue_lab.h"
#include "support/user_terminal.h"

namespace gpuq::test {
namespace {

constexpr std::string_view screen_taken = "\x1b[?1049h";
constexpr std::string_view screen_returned = "\x1b[?25h\x1b[?1049l";

TEST(Top, PrintsOneFrameIntoAPipe) {
  const QueueLab lab;
  lab.start({"--gpus=4", "--name=first"});
  lab.submit({"--gpus=1", "--name=\x1b]0;second\a"}, "true");
  const auto run = lab.gpuq({"top"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, testing::AllOf(HasSubstr("4 of 4 simulated GPUs taken, 1 running, 1 waiting"),
                                      HasSubstr("1 first"), HasSubstr("second"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(lab.gpuq({"top", "--interval=0s"}).err, HasSubstr("1s or more"));
}

TEST(Top, FollowsTheLoadTheQueueAndTheTerminalsSize) {
  QueueLab lab;
  FakeGpus gpus(lab, 2);
  UserTerminal terminal(lab);
  terminal.type("TERM=xterm gpuq top -n1; echo status $?\n");
  ASSERT_TRUE(terminal.shows("\x1b[24H\x1b[K\x1b[2mq quits"));
  gpus.add("load 1 64");
  EXPECT_TRUE(terminal.shows("64%"));
  lab.start({"--name=newcomer"});
  EXPECT_TRUE(terminal.shows("newcomer"));
  terminal.resize(30, 20);
  EXPECT_TRUE(terminal.shows("\x1b[30H\x1b[K\x1b[2mq quits"));
  terminal.type("q");
  EXPECT_TRUE(terminal.shows(screen_returned));
  EXPECT_TRUE(terminal.shows("status 0"));
}

// Bash puts the modes back by itself after a program is killed, so they are compared in a shell that does
// not.
TEST(Top, LeavesTheTerminalAsItWasHoweverItEnds) {
  const QueueLab lab;
  lab.folder.write("trial", R"sh(trap : INT; ulimit -c 0
      before=$(stty -g)
      TERM=xterm sh -c 'echo $$ > top.pid; exec gpuq top -n 1h'
      echo "status $? $([ "$(stty -g)" = "$before" ] && echo as before)")sh");
  UserTerminal terminal(lab);
  for (const int signal : {0, SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    terminal.type("bash trial\n");
    ASSERT_TRUE(terminal.shows("q quits"));
    if (signal == 0 || signal == SIGINT) {
      terminal.type(signal == 0 ? "q" : "\x03");
    } else {
      kill(lab.process_in("top.pid").pid, signal);
    }
    ASSERT_TRUE(terminal.shows(screen_returned));
    ASSERT_TRUE(terminal.shows(fmt::format("status {} as before", signal == 0 ? 0 : 128 + signal)));
  }
}

TEST(Top, GivesTheScreenBackOnCtrlZAndRedrawsAtOnceInTheForeground) {
  const QueueLab lab;
  UserTerminal terminal(lab);
  terminal.type("set -b; TERM=xterm gpuq top -n 1h\n");
  ASSERT_TRUE(terminal.shows("q quits"));
  terminal.type("\x1a");
  ASSERT_TRUE(terminal.shows(screen_returned));
  ASSERT_TRUE(terminal.shows("Stopped"));
  terminal.type("bg\n");
  ASSERT_TRUE(terminal.shows("Stopped"));
  terminal.type("fg; echo status $?\n");
  ASSERT_TRUE(terminal.shows(screen_taken));
  ASSERT_TRUE(terminal.shows("q quits"));
  terminal.type("q");
  EXPECT_TRUE(terminal.shows("status 0"));
}

}  // namespace
}  // namespace gpuq::test
