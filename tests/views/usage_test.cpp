#include "store/store.h"
#include "support/expect.h"
#include "support/fake_gpus.h"
#include "support/queue_lab.h"
#include "views/past_jobs.h"

namespace gpuq::test {
namespace {

void store_past(Lab& lab, const std::vector<JobRecord>& jobs) {
  lab.environment["TZ"] = "UTC";
  os::make_private_folder(lab.home());
  lab.configure("record_keep = '0'");
  Store store(lab.home() / "gpuq.db");
  for (const auto& job : jobs) store.add_part(job);
  store.commit();
}

TEST(Usage, CountsEachJobOnceAcrossPagesThatEndAtTheSameMoment) {
  QueueLab lab;
  std::vector<JobRecord> jobs;
  for (int id = 1; id <= 400; ++id) jobs.push_back(past_job(id, "ana", {}, 0, 1 + id % 3));
  store_past(lab, jobs);
  lab.start({"--gpus=2"});
  EXPECT_THAT(lab.gpuq({"usage", "--all", "--csv"}).out,
              testing::ContainsRegex("\ntotal,,,,,2026-03-01T00:00:00.000Z,[^,]*,401,"));
}

TEST(Usage, GivesTheSameFiguresInEveryForm) {
  QueueLab lab;
  store_past(lab, {past_job(1, "ana", {0, 1}, -2, 6), past_job(2, "ben", {3}, 20, 30)});
  const std::string day = "gpuq usage --since 2026–03–01 --until '2026-03-02 00:00' ";
  EXPECT_THAT(lab.shell(day).out, testing::AllOf(HasSubstr("2 runs held 16 GPU-hours"),
                                                 HasSubstr("taken 17%"), HasSubstr("simulated")));
  EXPECT_THAT(
      lab.shell(day + "--csv").out,
      HasSubstr("\nuser,\"ben\",,,,2026-03-01T00:00:00.000Z,2026-03-02T00:00:00.000Z,1,4,8,,0,,0,\n"));
  EXPECT_THAT(lab.shell(day + "--html -").out, HasSubstr("<h1>2 runs held 16 GPU-hours"));
  EXPECT_EQ(lab.shell(day + "--csv=runs | cut -d, -f1,5,8").out, "job,gpus,gpu_hours\n1,0 1,12\n2,3,4\n");
  const Words same_day{"usage", "-s", "2026-03-01", "-u", "2026-03-02"};
  EXPECT_EQ(lab.json(same_day, "/total/gpu_hours"), "16.0");
  EXPECT_EQ(lab.json(same_day, "/total/energy_joules"), "null");
  EXPECT_EQ(lab.json(same_day, "/gpus/3/timeline/0/user"), "ben");
}

TEST(Usage, StartsAtTheFirstJobOnlyIfTheQueueIsYoungerThanThePeriod) {
  QueueLab lab;
  store_past(lab, {past_job(1, "ana", {0}, 0, 6), past_job(2, "ana", {0}, 240, 250)});
  EXPECT_EQ(lab.json({"usage", "--until=2026-03-03"}, "/from"), "2026-03-01T00:00:00.000Z");
  EXPECT_EQ(lab.json({"usage", "--until=2026-03-13"}, "/from"), "2026-03-06T00:00:00.000Z");
  EXPECT_THAT(lab.gpuq({"usage", "--since=1h"}).out, HasSubstr("No job ran"));
}

TEST(Usage, ShowsWhatTheDriverReportedOfARunningJob) {
  QueueLab lab;
  FakeGpus gpus(lab, 1);
  gpus.add("load 0 64");
  gpus.add("sensors 0 70 250");
  lab.start({"--gpus=1"});
  EXPECT_TRUE(eventually([&] { return lab.gpuq({"usage"}).out.find(" 64%") != std::string::npos; }));
  EXPECT_TRUE(eventually([&] { return lab.json({"usage"}, "/total/energy_joules") != "null"; }));
}

TEST(Usage, RefusesWhatItCannotDo) {
  const Lab lab;
  lab.folder.write("md.log", "a month's work");
  const std::vector<std::pair<Words, std::string>> cases{
      {{"usage", "--since=30"}, "such as 12h or 30d"},
      {{"usage", "--since=2026-02-30"}, "is not a time"},
      {{"usage", "--since=1d", "--until=2d"}, "Give an earlier --since"},
      {{"usage", "--since=1d", "--all"}, "either --since or --all"},
      {{"usage", "--csv", "runs"}, "--csv=runs"},
      {{"usage", "--csv=cards"}, "totals or runs"},
      {{"usage", "--csv", "--json"}, "only one of"},
      {{"usage", "--html", "--json"}, "give the page's file"},
      {{"usage", "--html=md.log"}, "md.log is not a page"},
      {{"usage", "--html=no/such.html"}, "cannot open no/such.html"},
  };
  for (const auto& [words, complaint] : cases) {
    const auto run = lab.gpuq(words);
    EXPECT_EQ(run.status, 1) << words[1];
    EXPECT_THAT(run.err, HasSubstr(complaint));
  }
  EXPECT_EQ(lab.read("md.log"), "a month's work");
  EXPECT_EQ(lab.shell("gpuq usage --all --html u.html && gpuq usage --html u.html").out,
            "Wrote u.html\nWrote u.html\n");
}

}  // namespace
}  // namespace gpuq::test
