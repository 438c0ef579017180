#include <algorithm>
#include <set>

#include "backend/job_stream.h"
#include "backend/paging.h"
#include "daemon/queue.h"
#include "job/packed.h"
#include "scale/long_queue.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

std::vector<std::int64_t> numbers_of(const std::vector<JobRecord>& jobs) {
  std::vector<std::int64_t> numbers(jobs.size());
  std::ranges::transform(jobs, numbers.begin(), [](const JobRecord& job) { return format_as(job.id); });
  return numbers;
}

std::vector<std::int64_t> sequence(std::int64_t first, std::int64_t last, int step = 1) {
  std::vector<std::int64_t> numbers;
  for (; first <= last; first += step) numbers.push_back(first);
  return numbers;
}

TEST_F(LongQueue, EveryQueryGivesEachOfItsJobsOnceAndInOrder) {
  const auto listed = [&](const JobQuery& query) { return numbers_of(queue->jobs(query)); };
  EXPECT_EQ(listed({}), sequence(half + 1, 2 * half));
  EXPECT_EQ(listed({.finished_since = Time{}}), sequence(1, 2 * half));
  EXPECT_EQ(listed({.finished_since = Time{}, .only_user = "ana"}), sequence(1, 2 * half, 2));
  EXPECT_EQ(listed({.finished_since = Time{}, .names = {"run7"}}), sequence(7, 2 * half, 100));
  EXPECT_EQ(listed({.finished_since = Time{}, .names = {"RUN7", "Run57"}}), sequence(7, 2 * half, 50));
  EXPECT_EQ(listed({.finished_since = now - Seconds(1), .without_waiting = true}), sequence(1, 500));
  EXPECT_EQ(listed({.finished_since = Time{}, .most_finished = 750, .without_waiting = true}),
            sequence(1, 750));

  JobQuery named;
  for (const auto id : sequence(1, 4 * half, 2)) named.jobs.insert(named.jobs.begin(), 2, JobId{id});
  EXPECT_EQ(listed(named), sequence(1, 2 * half, 2));

  std::vector<JobRecord> paged;
  for_each_job_since(*queue, Time{}, [&](const JobRecord& job) { paged.push_back({.id = job.id}); });
  auto numbers = numbers_of(paged);
  std::ranges::sort(numbers);
  EXPECT_EQ(numbers, sequence(1, 2 * half));
}

TEST_F(LongQueue, CommandsFilterAndCancelItWhole) {
  EXPECT_EQ(lab.shell("gpuq squeue -h -n run7 -o '%i %r' | tail -1").out, "2907 JobHeldUser\n");
  EXPECT_EQ(lab.gpuq({"cancel", "--all"}).status, 0);
  EXPECT_EQ(lab.gpuq({"squeue", "-h"}).out, "");
}

TEST(Listing, AShorterReasonSaysWhatTheWholeOneDoes) {
  const QueueLab lab;
  lab.configure("[users.ana]\nrunning_jobs = 1\n");
  {
    Store store(lab.home() / "gpuq.db");
    for (int id = 1; id <= 1500; ++id) {
      JobRecord job{.user = id % 2 == 1 ? "ana" : "bo",
                    .spec = {.folder = "/", .output = {"/dev/null"}, .request = {.gpus = 1 + (id % 3)}},
                    .state = id % 7 == 0 ? JobState::Held : JobState::Waiting,
                    .submitted = current_time()};
      if (id % 5 == 0) job.spec.not_before = job.submitted + std::chrono::hours(1);
      store.add(job, {.arguments = {"/bin/sleep", "1000"}}, std::to_string(id));
    }
    store.commit();
  }
  lab.gpuq({"daemon", "start"});
  const auto queue = local_backend({.state = lab.home(), .is_private = true, .machine = "demo"});
  const auto reasons = [&](const JobQuery& query) {
    Words told;
    for (const auto& job : queue->jobs(query)) {
      const auto reason = job.wait_reason.value_or(WaitReason{});
      told.push_back(fmt::format("{}: {}", name_of(reason.kind), reason.summary));
    }
    return told;
  };
  const auto whole = reasons({});
  EXPECT_GE(std::set(whole.end() - 30, whole.end()).size(), 4);
  EXPECT_EQ(reasons({.brief_reasons = true}), whole);
  EXPECT_EQ(reasons({.unexplained_reasons = true}), whole);
}

TEST(JobStream, TheLaterOfTwoRecordsHoldsAndACutIsNoAnswer) {
  using protocol::Frame;
  std::string stream;
  for (const auto& [id, user] : {std::pair(3, "early"), {1, ""}, {4, ""}, {3, "late"}, {2, ""}})
    write_frame(stream, Frame::Record, pack(JobRecord{.id = JobId{id}, .user = user}));
  const auto nothing_more = os::memory_file("");
  const auto read_with = [&](Frame last) {
    auto whole = stream;
    write_frame(whole, last, "disk error");
    return protocol::read_job_stream(nothing_more.get(), whole);
  };
  const auto jobs = read_with(Frame::End).value();
  ASSERT_THAT(numbers_of(jobs), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(jobs[2].user, "late");
  EXPECT_THAT([&] { read_with(Frame::Failure); }, fails_with("disk error"));
  EXPECT_FALSE(protocol::read_job_stream(nothing_more.get(), stream));

  std::vector<JobRecord> visited;
  EXPECT_FALSE(protocol::visit_job_stream(nothing_more.get(), stream,
                                          [&](const JobRecord& job) { visited.push_back(job); }));
  EXPECT_THAT(numbers_of(visited), ElementsAre(3, 1, 4, 3, 2));
}

TEST(Queue, ARecordThatWasShedIsReadAgainAsItLastWas) {
  const TempFolder folder;
  daemon::Queue queue(folder / "db");
  for (int id = 1; id <= 2500; ++id) queue.add({.user = id % 2 == 1 ? "ana" : "bo"}, {}, std::to_string(id));
  queue.change(JobId{5}, [](JobRecord& job) { job.spec.nice = 9; });
  const auto cost_of_reading = [&] {
    const auto before = queue.store().steps();
    EXPECT_EQ(queue.unfinished(JobId{5})->spec.nice, 9);
    return queue.store().steps() - before;
  };
  queue.commit();
  EXPECT_GT(cost_of_reading(), 0);
  EXPECT_EQ(cost_of_reading(), 0);
  EXPECT_EQ(queue.namesake_before(*queue.unfinished(JobId{5})), JobId{3});
}

}  // namespace
}  // namespace gpuq::test
