#include "os/kernel_text.h"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "support/expect.h"

namespace gpuq::test {
namespace {

TEST(KernelText, AStatGivesItsFieldsUnlessItIsCutShort) {
  const std::string text = "7 (a) Z (b) Z 3 7 5 0 -1 0 0 0 0 0 100 200 30 40 -51 -5 2 0 99 4096 6";
  const auto stat = os::task_stat_in(text, 7).value();
  EXPECT_EQ(stat.name, "a) Z (b");
  EXPECT_FALSE(stat.has_exited);  // It has another thread.
  EXPECT_EQ(stat.process.id, (os::ProcessId{7, 99}));
  EXPECT_EQ(stat.process.parent, 3);
  EXPECT_EQ(stat.process.session, 5);
  EXPECT_EQ(stat.process.resident_bytes, 6 * sysconf(_SC_PAGESIZE));
  EXPECT_EQ(stat.cpu_time.count(), 3000);
  EXPECT_EQ(stat.children_cpu_time.count(), 700);
  for (std::size_t size = 0; size < text.size(); ++size)
    EXPECT_FALSE(os::task_stat_in(text.substr(0, size), 7)) << size;
}

TEST(KernelText, AbsurdCountsStayLargeAndNameNoProcess) {
  EXPECT_GT(os::labelled_bytes("Pss: 99999999999999999999 kB", "Pss:"), std::int64_t{1} << 50);
  EXPECT_GT(os::bytes_of_pages(INT64_MAX), std::int64_t{1} << 50);
  EXPECT_GT(os::time_of_ticks(INT64_MAX), std::chrono::years(1000));
  EXPECT_THAT(os::leading_pids("7\n0\n-1\n"), ElementsAre(7, 0));
  EXPECT_THAT(os::leading_pids("7 4294967295"), ElementsAre(7));
}

TEST(KernelText, ALabelIsAWholeWord) {
  const auto* events = "oom_kill_disable 1\noom_kill 2\noom 3\n";
  EXPECT_EQ(os::labelled_number(events, "oom_kill"), 2);
  EXPECT_EQ(os::labelled_number(events, "oom"), 3);
  EXPECT_EQ(os::labelled_number(events, "max"), 0);
  EXPECT_EQ(os::labelled_number("9223372036854771712\n"), 9223372036854771712);
}

TEST(KernelText, AHandlerSaysMoreThanBlocking) {
  const auto* status = "Name:\tSigCgt: ffff\nSigBlk:\t4002\nSigIgn:\t0001\nSigCgt:\t8000000000004000\n";
  for (const int signal : {SIGHUP, SIGTERM, 64})
    EXPECT_EQ(os::readiness_in(status, signal), os::Readiness::CatchesOrIgnores) << signal;
  EXPECT_EQ(os::readiness_in(status, SIGINT), os::Readiness::Blocks);
  EXPECT_EQ(os::readiness_in(status, SIGUSR1), os::Readiness::None);
}

TEST(KernelText, LimitsAreReadAsFarAsTheyAreNumbers) {
  EXPECT_THAT(
      os::hard_limits_in("Limit                     Soft Limit           Hard Limit           Units\n"
                         "Max cpu time              60                   unlimited            seconds\n"
                         "Max file size             1024                 4096                 bytes\n"
                         "Max data size             1024                 many                 bytes\n"),
      ElementsAre(RLIM_INFINITY, 4096));
}

TEST(KernelText, LoadAverages) {
  const auto load = os::load_averages_in("0.50 0.58 12.25 2/1200 31337\n");
  EXPECT_EQ(load.one_minute, 0.5);
  EXPECT_EQ(load.fifteen_minutes, 12.25);
  EXPECT_EQ(load.runnable, 2);
}

}  // namespace
}  // namespace gpuq::test
