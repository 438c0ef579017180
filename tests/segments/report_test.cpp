// A run of 1,000,000 steps of 2 fs on one card, in segments of an hour with ten minutes between them.

#include "job/segments.h"
#include "job/summarise.h"
#include "machine/description.h"
#include "report/html/pages.h"
#include "report/report_text.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

using std::chrono::hours;
using std::chrono::minutes;
using testing::DoubleNear;
using testing::Optional;

class Segments : public testing::Test {
 protected:
  // It is left running.
  void begin(std::int64_t from, std::int64_t to, double speed, Milliseconds length = hours(1)) {
    job.started = now;
    job.state = JobState::Running;
    job.allocation = {.gpus = {0}, .gpu_uuids = {machine.gpus[0].uuid}, .cpus = {0}, .allowed_cpus = {0}};
    job.token = std::to_string(histories.size());
    auto& history = histories.emplace_back(JobHistory{.started = now, .complete = true});
    now += length;
    history.runs.push_back({.log = {.engine = engine,
                                    .file = "md.log",
                                    .gpus_used = 1,
                                    .first_step = engine == "lammps" ? from : 0,
                                    .resumed_step = from,
                                    .step = to,
                                    .last_step = 1'000'000,
                                    .time_step = 0.002,
                                    .ns_per_day = speed},
                            .running = true});
    history.summary.sampled = now;
    summarise_runs(history.runs, history.summary);
    job.summary = history.summary;
  }

  void end(JobState state, md::Ending ending, const std::string& cause = "") {
    auto& run = histories.back().runs.back();
    run.running = false;
    run.log.ending = ending;
    summarise_runs(histories.back().runs, *job.summary);
    job.state = state;
    job.outcome = {.state = state, .ended = now, .cause = cause};
  }

  void requeue(JobState state = JobState::TimedOut, md::Ending ending = md::Ending::Stopped) {
    end(state, ending);
    job.outcome->continues = true;
    add_earlier_run(job, {*job.started, *job.allocation, *job.outcome, job.token, job.summary});
    job = {.id = job.id, .spec = job.spec, .earlier_runs = job.earlier_runs};
    now += minutes(10);
  }

  // The second is lost in a reboot, 50,000 steps after its checkpoint.
  void run_two() {
    begin(0, 400'000, 20);
    requeue();
    begin(400'000, 650'000, 10);
    requeue(JobState::Interrupted, md::Ending::Incomplete);
  }

  report::Report made() const {
    if (!report::has_segments(job)) return report::report_on_job(job, histories.back(), machine, {}, now);
    std::vector<JobHistory> kept;
    for (const auto& token : report::segment_tokens(job)) kept.push_back(histories.at(std::stoul(token)));
    return report::report_on_segments(job, kept, machine, {}, now);
  }

  std::string text() const { return on_one_line(report_text(made())); }

  std::string engine = "gromacs";
  Time now{hours(480'000)};
  Machine machine = read_description("demo");
  JobRecord job{
      .id = JobId{7},
      .spec = {.name = "dna", .dialect = "slurm", .time_limit = hours(1), .continuation = Continuation{}}};
  std::vector<JobHistory> histories;
};

TEST_F(Segments, AddUpToOneRun) {
  run_two();
  begin(600'000, 1'000'000, 40, minutes(30));
  end(JobState::Completed, md::Ending::Finished);
  EXPECT_THAT(text(), testing::StartsWith(
                          "Job 7 (dna): GROMACS finished at 20 ns/day on 1 GPU, over 3 segments. "
                          "Speed 20 ns/day 0.833 ns per GPU-hour "
                          "Progress 100% step 1,000,000 of 1,000,000; 2 ns simulated "
                          "Time 2h30m in segments of at most 1h Segments 3 20m spent waiting between them "
                          "Redone 0.1 ns 5% of the work, lost after checkpoints GPU-hours 2.5 "));
  EXPECT_THAT(text(), HasSubstr(" - 1h 0 to 400,000 0.8 0 40% 20 continued 2 "));
  EXPECT_THAT(text(), HasSubstr(" 10m 1h 400,000 to 600,000 0.4 0.1 60% 10 interrupted 3 "));
  EXPECT_THAT(made().findings, IsEmpty());
  EXPECT_THAT(html::report_page(made()),
              testing::AllOf(HasSubstr("Segment 2"), HasSubstr("400,000 to 600,000")));
}

TEST_F(Segments, AJobBetweenTwoHasAReportAndNoFault) {
  begin(0, 400'000, 20);
  requeue();
  EXPECT_THAT(text(),
              HasSubstr("GROMACS has run so far at 20 ns/day on 1 GPU, over 1 segment. The job waits for "
                        "its next segment."));
  EXPECT_THAT(made().findings, IsEmpty());
  EXPECT_EQ(made().whole->waited, minutes(10));
  EXPECT_THAT(report::overall_summary(job, now)->progress, Optional(0.4));
  EXPECT_EQ(report::overall_time(job, now), hours(1));
}

TEST_F(Segments, ARunThatOutlastsItsSegmentIsNotLate) {
  begin(0, 100'000, 10, minutes(30));
  EXPECT_THAT(made().findings, IsEmpty());
  EXPECT_THAT(text(), HasSubstr("plus the waits for at least 4 more segments"));
}

TEST_F(Segments, OneThatHasNotComeToItsProgramKeepsTheFigures) {
  run_two();
  begin(0, 0, 0, Seconds(1));
  histories.back().runs.clear();
  job.summary.reset();
  EXPECT_THAT(text(), HasSubstr("GROMACS has run so far at 15 ns/day"));
  EXPECT_THAT(made().verdict.progress, Optional(0.65));
}

TEST_F(Segments, OneThatOnlyEndsTheScriptKeepsTheFindingsOfTheRun) {
  begin(0, 1'000'000, 24);
  histories[0].runs[0].log.symptoms = {{.tag = "cpu_only_build", .fix = "Load a GPU build."}};
  requeue();
  begin(0, 0, 0, Seconds(1));
  end(JobState::Completed, md::Ending::Finished);
  histories.back().runs.clear();
  job.summary.reset();
  ASSERT_EQ(made().findings.size(), 1);
  EXPECT_EQ(made().findings[0].fix, "Load a GPU build.");
  EXPECT_THAT(text(), HasSubstr("Speed 24 ns/day 1 ns per GPU-hour"));
}

TEST_F(Segments, ALogThatLagsItsCheckpointLosesNoWork) {
  engine = "amber";
  begin(0, 380'000, 20);
  requeue(JobState::TimedOut, md::Ending::Incomplete);
  begin(400'000, 1'000'000, 20);
  EXPECT_THAT(made().verdict.simulated_ns, Optional(DoubleNear(2, 1e-9)));
  EXPECT_THAT(made().whole->lost_ns, Optional(0));
}

TEST_F(Segments, OneWhoseSamplerWasKilledEndsWhereTheNextBegins) {
  begin(0, 180'000, 20);
  requeue(JobState::Interrupted, md::Ending::Incomplete);
  histories[0].complete = false;
  histories[0].runs[0].log.folder = "/work";        // The next is known by a screen that names none.
  job.earlier_runs[0].summary->simulated_ns = 0.4;  // It is saved more often than the history.
  begin(277'000, 1'000'000, 20);
  EXPECT_THAT(text(), HasSubstr(" 0 to 277,000 0.554 0 "));
  EXPECT_THAT(made().verdict.simulated_ns, Optional(DoubleNear(2, 1e-9)));
}

TEST_F(Segments, OneThatLacksItsTimeStepTakesTheNextOnes) {
  begin(0, 200'000, 20);
  histories[0].runs[0].log.time_step.reset();
  requeue();
  begin(220'000, 1'000'000, 20);
  EXPECT_THAT(made().verdict.simulated_ns, Optional(DoubleNear(2, 1e-9)));
}

TEST_F(Segments, LammpsCountsFromItsFirstRestartToo) {
  engine = "lammps";
  begin(0, 500'000, 20);
  requeue();
  begin(500'000, 750'000, 20);
  EXPECT_THAT(made().verdict.progress, Optional(0.75));
  EXPECT_THAT(report::overall_summary(job, now)->progress, Optional(0.75));
}

TEST_F(Segments, FoldedOnesStillCount) {
  for (std::int64_t from = 0; from < 990'000; from += 10'000) {
    begin(from, from + 10'000, 20);
    requeue();
  }
  begin(990'000, 1'000'000, 20);
  const auto whole = made().whole.value();
  EXPECT_EQ(whole.count, 100);
  EXPECT_EQ(whole.ran, hours(100));
  EXPECT_EQ(whole.waited, minutes(990));
  EXPECT_THAT(whole.simulated_ns, Optional(DoubleNear(2, 1e-9)));
  EXPECT_THAT(text(), HasSubstr(" 2-51 - "));
}

TEST_F(Segments, AJobThatWasGivenUpSaysWhy) {
  run_two();
  begin(600'000, 600'000, 20);
  end(JobState::Failed, md::Ending::Stopped, "it made no progress");
  ASSERT_EQ(made().findings.size(), 1);
  EXPECT_THAT(text(), HasSubstr("[job_failed] The cause: it made no progress."));
}

TEST_F(Segments, AreAdvisedOnlyWhereTheyWouldWork) {
  job.spec.continuation.reset();
  for (const auto& [name, advised] : {std::pair("gromacs", true), {"amber", true}, {"namd", false}}) {
    engine = name;
    begin(0, 400'000, 20);
    end(JobState::TimedOut, md::Ending::Incomplete);
    EXPECT_EQ(made().findings.at(0).fix.find("`#GPUQ --continue`") != std::string::npos, advised) << name;
  }
}

}  // namespace
}  // namespace gpuq::test
