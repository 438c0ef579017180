// The trace replayer, as a user runs it. The fixture is small enough to work out by hand.

#include <string>
#include <utility>
#include <vector>

#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

// With runs of spaces squeezed.
Run replay(const Lab& lab, const std::string& arguments) {
  return lab.shell("set -o pipefail; " + shell_quote(build_path("gpuq-replay").native()) + " " + arguments +
                   " | tr -s ' '");
}

std::string afternoon() {
  return shell_quote(source_path("tests/schedule/data/afternoon.csv").native());
}

TEST(Replay, TellsThePoliciesApart) {
  const Lab lab;
  const auto unlimited = replay(lab, afternoon());
  ASSERT_EQ(unlimited.status, 0) << unlimited.err;
  // The 2-GPU job is offered cards 1 and 2 after an hour, and a pair half an hour later.
  EXPECT_THAT(unlimited.out, HasSubstr("\ngpuq 2 1 100.0% 1.50 1.50\n"));
  EXPECT_THAT(unlimited.out, HasSubstr("\nlowest-index 2 1 0.0% 1.00 1.00\n"));
  // Waits add up to 7.5 hours in both. Without a reserve, two CPU jobs strand four cards for an hour.
  EXPECT_THAT(unlimited.out, HasSubstr("\ngpuq 100.0% 0.68 3.00 7 0\n"));
  EXPECT_THAT(unlimited.out, HasSubstr("\nno-reserve 100.0% 0.68 3.00 11 4\n"));

  const auto limited = replay(lab, afternoon() + " --limits=200 --policy=gpuq --policy=no-backfill");
  EXPECT_THAT(limited.out, HasSubstr("\ngpuq 1 7 - 0.00 0.00\n"));
  EXPECT_THAT(limited.out, HasSubstr("\nno-backfill 1 7 - 0.57 3.00\n"));
}

TEST(Replay, StretchesArrivalsToALoad) {
  // Cut at an hour, the jobs need 12.5 card-hours, and they arrive within ten hours.
  EXPECT_THAT(replay(Lab(), afternoon() + " --cut=1h --load=25 --steady --seeds=2").out,
              HasSubstr("stretched 1.25 times"));
}

TEST(Replay, ReadsATraceAsASpreadsheetSavesIt) {
  const Lab lab;
  lab.folder.write("clean.csv", "submit_s,duration_s,gpus\n0,3600,4\n60,60,1\n");
  lab.folder.write("saved.csv",
                   "\xEF\xBB\xBF\"GPUs\";user;Submit_s;duration_s\r\n4;a;0;3600\r\n\r\n 1 ;b;60;60\r\n;;;");
  const auto clean = replay(lab, "clean.csv");
  EXPECT_EQ(clean.status, 0);
  EXPECT_EQ(replay(lab, "saved.csv").out, clean.out);
}

TEST(Replay, NamesWhatIsWrongWithATrace) {
  const Lab lab;
  const std::string heading = "submit_s,duration_s,gpus\n";
  for (const auto& [trace, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"0,60,1\n", "bad.csv:1: expected one column named submit_s"},
           {heading, "holds no jobs"},
           {heading + "0,60\n", "bad.csv:2: it has 2 cells"},
           {heading + "\n0,1.5,1\n", "bad.csv:3: duration_s is '1.5'"},
           {heading + "0,60,-1\n", "gpus is '-1'"},
           {heading + "9,60,1\n0,60,1\n", "bad.csv:3: this job arrives before"},
           {heading + "0,60,0\n", "no job uses a GPU"}}) {
    lab.folder.write("bad.csv", trace);
    const auto run = replay(lab, "bad.csv --load=80");
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace gpuq::test
