// Which runs a segment is credited with, by files that are all written before anything looks at them.

#include <fmt/core.h>

#include <ctime>

#include "md/run_watch.h"
#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

// A run of 5,000 steps of 2 fs. The segment begins half a second after 09:00:00.
class SegmentLogs : public testing::Test {
 protected:
  static constexpr const char* banner = ":-) GROMACS - gmx mdrun, 2022.5 (-:\n";

  static std::string heading() { return banner + std::string("dt = 0.002\nnsteps = 5000\n"); }

  static std::string from_checkpoint(int step) {
    return fmt::format("Reading checkpoint file md.cpt\nstep: {}\n", step);
  }

  static std::string appended_at(int step) {
    return from_checkpoint(step) + "Restarting from checkpoint, appending to previous log file.\n" + banner;
  }

  static std::string steps_to(int step, const char* began, const char* saved) {
    return fmt::format(
        "Started mdrun on rank 0 Tue Mar  3 {1} 2020\nStep Time\n{0} 0.0\n"
        "Writing checkpoint, step {0} at Tue Mar  3 {2} 2020\n",
        step, began, saved);
  }

  static std::string ending() {
    return "Performance: 50.0 0.48\nFinished mdrun on rank 0 Tue Mar  3 11:00:00 2020\n";
  }

  static Time segment_start() {
    std::tm nine{};
    strptime("2020-03-03 09:00:00", "%F %T", &nine);
    nine.tm_isdst = -1;
    return Time(Seconds(std::mktime(&nine))) + Milliseconds(500);
  }

  // The log, ending and nanoseconds of each run.
  Words credited(const std::string& script, const std::string& screen = "") {
    folder.write("out", earlier_output);
    md::RunWatch watch({.folder = folder.path(),
                        .output = folder / "out",
                        .script = script,
                        .began = segment_start(),
                        .output_size_before = std::ssize(earlier_output)});
    folder.write("out", earlier_output + screen);
    watch.finish();
    Words rows;
    for (const auto& run : watch.runs()) {
      rows.push_back(fmt::format("{} {} {:.4f}", Path(run.log.file).filename().native(),
                                 name_of(run.log.ending), md::simulated_ns(run).value_or(-1)));
    }
    return rows;
  }

  TempFolder folder;
  std::string earlier_output = "the segment before\n";
  std::string stop = "Received the TERM signal, stopping within 20 steps\n";
};

TEST_F(SegmentLogs, ThePartBeforeIsLeftOutThoughItBeganInTheSameSecond) {
  folder.write("md.log", heading() + steps_to(100, "09:00:00", "09:00:00") + stop + appended_at(100) +
                             steps_to(5000, "09:00:01", "10:00:00") + ending());
  EXPECT_THAT(credited("gmx mdrun"), ElementsAre("md.log finished 0.0098"));
  earlier_output.clear();  // Then nothing came before, and the job has restarted its own run.
  EXPECT_THAT(credited("gmx mdrun"), ElementsAre("md.log stopped 0.0002", "md.log finished 0.0098"));
}

TEST_F(SegmentLogs, ALongPartFromTheFirstSecondIsItsOwn) {
  folder.write("md.log", heading() + steps_to(4000, "09:00:00", "10:00:00") + stop + appended_at(4000) +
                             steps_to(5000, "10:00:01", "11:00:00") + ending());
  EXPECT_THAT(credited("gmx mdrun"), ElementsAre("md.log stopped 0.0080", "md.log finished 0.0020"));
}

TEST_F(SegmentLogs, AnUnseenRunWithNoappendIsFoundInItsOwnPart) {
  folder.write("md.part0001.log", heading() + steps_to(100, "08:00:00", "08:00:01") + stop + ending());
  std::filesystem::last_write_time(folder / "md.part0001.log",
                                   std::chrono::file_clock::from_sys(segment_start() - Seconds(5)));
  folder.write("md.part0002.log",
               heading() + from_checkpoint(100) + steps_to(300, "09:00:01", "09:00:01") + stop + ending());
  EXPECT_THAT(credited("gmx mdrun -deffnm md -noappend"), ElementsAre("md.part0002.log stopped 0.0004"));
}

TEST_F(SegmentLogs, ARunThatBlewUpAndRanOnCountsOnce) {
  folder.write("md.log", heading() + steps_to(1000, "08:00:00", "08:30:00") + stop + appended_at(1000) +
                             steps_to(5000, "09:00:01", "10:00:00") + "0.00000e+00  nan  nan\n" + ending());
  EXPECT_THAT(credited("gmx -quiet mdrun",
                       "starting mdrun 'Water'\n5000 steps, 10.0 ps (continuing from step 1000, 2.0 ps).\n"
                       "Performance: 50.0 0.48\n"),
              ElementsAre("md.log failed 0.0080"));
}

}  // namespace
}  // namespace gpuq::test
