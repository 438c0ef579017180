#include "daemon/retention.h"

#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

using std::chrono::days;

class Retention : public testing::Test {
 protected:
  JobRecord job(std::optional<int> days_ago, std::optional<JobId> awaited = {}) const {
    JobRecord record{.state = days_ago ? JobState::Cancelled : JobState::Held};
    if (days_ago) record.outcome = {.state = record.state, .ended = now - days(*days_ago)};
    if (awaited) record.spec.dependencies = {{{.job = *awaited}}};
    return record;
  }

  JobId add(JobRecord record) { return store->add(std::move(record), {}, std::to_string(++requests)); }

  JobId add_array(std::optional<int> days_ago) {
    auto head = job(days_ago);
    head.array = {.tasks = Indices::of({0})};
    return add(head);
  }

  JobId add_task(JobId array, std::optional<int> days_ago) {
    auto task = job(days_ago);
    task.array = {.id = array, .tasks = Indices::of({++requests})};
    return store->add_part(task);
  }

  std::vector<JobId> finished() {
    std::vector<JobId> ids;
    for (auto rows = store->finished({}); rows.next();) ids.push_back(rows.id());
    return ids;
  }

  void sweep(Seconds keep = days(30)) {
    retention.step(*store, keep, now);
    while (retention.is_sweeping()) retention.step(*store, keep, now);
  }

  QueueLab lab;
  Time now = current_time();
  std::optional<Store> store{(os::make_private_folder(lab.home()), lab.home() / "gpuq.db")};
  daemon::Retention retention;
  int requests = 0;
};

TEST_F(Retention, WhatIsStillNeededStaysUntilItIsNot) {
  add(job(40));
  const auto recent = add(job(20));
  const auto awaited = add(job(40));
  const auto dependent = add(job({}, awaited));
  const auto with_scratch = add(job(40));
  const auto unfinished_array = add_array({});
  const auto early_task = add_task(unfinished_array, 40);
  const auto recent_array = add_array(40);
  const auto recent_task = add_task(recent_array, 20);
  const auto array_with_scratch = add_array(40);
  const auto task_with_scratch = add_task(array_with_scratch, 40);
  for (const auto id : {with_scratch, task_with_scratch}) store->keep_scratch({id, now});
  add(job(40, add(job(41, add(job(42))))));  // A chain that was given up goes in one sweep.

  sweep(Seconds(0));
  EXPECT_EQ(finished().size(), 12);
  sweep();
  EXPECT_THAT(finished(),
              testing::UnorderedElementsAre(recent, awaited, with_scratch, early_task, recent_array,
                                            recent_task, array_with_scratch, task_with_scratch));

  auto freed = job({});
  freed.id = dependent;
  store->update(freed);
  for (const auto id : {with_scratch, task_with_scratch}) store->forget_scratch(id);
  now += days(11);
  sweep();
  EXPECT_THAT(finished(), ElementsAre(early_task));
}

TEST_F(Retention, ALargeArrayGoesInSmallStepsAndCanRunUntilItsLast) {
  constexpr auto per_step = daemon::Retention::records_per_step;
  const auto array = add_array(41);
  for (int task = 0; task < 3 * per_step; ++task) add_task(array, 40);
  for (int left = 2; left >= 0; --left) {
    retention.step(*store, days(30), now);
    EXPECT_EQ(finished().size(), left * per_step + 1);
    EXPECT_EQ(store->payload(array), Payload{});
  }
  sweep();
  EXPECT_THAT(finished(), IsEmpty());
  EXPECT_THAT([&] { store->payload(array); }, fails_with("lost"));
}

TEST_F(Retention, TheDaemonSweepsByItsSettingAndNumbersGoOnRising) {
  add(job(20));
  for (int count = 0; count < 199; ++count) add(job(40));
  store->commit();
  store.reset();
  lab.configure("record_keep = '30d'");
  EXPECT_TRUE(eventually([&] { return lab.gpuq({"show", "200"}).status != 0; }));
  EXPECT_EQ(lab.state("1"), "cancelled");
  EXPECT_EQ(lab.submit({"--hold"}, "true"), "201");
}

}  // namespace
}  // namespace gpuq::test
