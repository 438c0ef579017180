#include "cli/jobs_table.h"

#include "support/expect.h"

namespace gpuq::test {
namespace {

JobRecord cancelled_job(int number, const std::string& name) {
  return {.id = JobId{number},
          .user = "ann",
          .spec = {.name = name},
          .state = JobState::Cancelled,
          .outcome = Outcome{.state = JobState::Cancelled, .ended = Time(Milliseconds(1500))}};
}

TEST(JobsTable, ShowsEachJobOnceAsItWasLastSeenInTheOrderOfNumbers) {
  cli::JobsTable table;
  table.add(cancelled_job(12, "a name that it no longer has"));
  table.add(cancelled_job(3, "caf\u00e9\n"));
  table.add(cancelled_job(12, "late"));
  table.keep_latest_of_each();
  EXPECT_EQ(table.text(),
            "JOB  NAME      STATE      GPUS  CPUS  WAITED  RAN  NOTE\n"
            "3    caf\u00e9\\x0a  cancelled  -     -     1.5s    -\n"
            "12   late      cancelled  -     -     1.5s    -\n");
}

TEST(JobsTable, ARequeuedJobsEarlierRunIsNoWaiting) {
  const Time submitted = current_time() - std::chrono::hours(5);
  const JobRecord job{
      .state = JobState::Running,
      .submitted = submitted,
      .started = submitted + Seconds(3607),
      .earlier_runs = {{.started = submitted, .outcome = {.ended = submitted + Seconds(3600)}}}};
  cli::JobsTable table;
  table.add(job);
  EXPECT_THAT(table.text(), testing::HasSubstr(" 7s "));
}

TEST(JobsTable, HasAnOptionalColumnOnlyIfSomeJobFillsIt) {
  cli::JobsTable table;
  table.add(cancelled_job(1, "a"));
  auto owned = cancelled_job(2, "b");
  owned.owner = Owner{1000, 1000};
  table.add(owned);
  EXPECT_EQ(table.text(),
            "JOB  USER  NAME  STATE      GPUS  CPUS  WAITED  RAN  NOTE\n"
            "1    -     a     cancelled  -     -     1.5s    -\n"
            "2    ann   b     cancelled  -     -     1.5s    -\n");
}

}  // namespace
}  // namespace gpuq::test
