#include "daemon/core_lab.h"

namespace gpuq::test {
namespace {

using Depending = CoreLab;
using enum Condition::Kind;

Condition when(const std::string& job, Condition::Kind kind) {
  return {kind, parse_job_ref(job)};
}

JobSpec after(const std::string& job, Condition::Kind kind) {
  return {.dependencies = {{when(job, kind)}}};
}

JobSpec after_same_task(const std::string& array) {
  return {.dependencies = {{{.kind = Succeeded, .job = parse_job_ref(array), .task_by_task = true}}}};
}

TEST_F(Depending, EachKindFollowsTheOtherJobsLife) {
  auto held = job("gate; exit 1");
  held.hold = true;
  const auto first = submit(held);
  const auto on_start = submit("true", after(first, Started));
  const auto on_end = submit("true", after(first, Ended));
  const auto on_success = submit("true", after(first, Succeeded));
  const auto on_failure = submit("true", after(first, Failed));
  EXPECT_EQ(status(on_start), "dependency");

  act(JobAction::Release, first);
  wait(on_start);
  EXPECT_EQ(status(on_end), "dependency");
  EXPECT_THAT(lab.gpuq({"why", on_success}).out, HasSubstr("It waits for job 1 to succeed."));
  restart_daemon();
  lab.let_go(first);
  wait(on_end);
  wait(on_failure);
  EXPECT_EQ(status(on_success), "hopeless");
}

TEST_F(Depending, AHopelessJobIsSavedByARerunOrCancelledOnRequest) {
  const auto first = submit("gate; test -e fixed");
  const auto patient = submit("true", after(first, Succeeded));
  auto spec = after(first, Succeeded);
  spec.cancel_if_hopeless = true;
  const auto impatient = submit("true", spec);
  const auto clean_up = submit("true", after(impatient, Failed));
  lab.let_go(first);
  EXPECT_EQ(wait(clean_up).state, JobState::Completed);
  EXPECT_THAT(lab.gpuq({"why", impatient}).out, HasSubstr("could no longer be met"));

  lab.folder.write("fixed", "");
  act(JobAction::Requeue, first);
  EXPECT_EQ(wait(patient).state, JobState::Completed);
}

TEST_F(Depending, WhatWasMetStaysMet) {
  const auto first = submit("true");
  wait(first);
  const auto blocker = submit("gate", {.request = {.gpus = 4}});
  const auto second = submit("true", {.request = {.gpus = 1}, .dependencies = {{when(first, Succeeded)}}});
  act(JobAction::RequeueHeld, first);
  restart_daemon();
  lab.let_go(blocker);
  EXPECT_EQ(wait(second).state, JobState::Completed);
}

TEST_F(Depending, AllListsMustHoldButOneConditionOfEachIsEnough) {
  const auto bad = submit("exit 1");
  const auto good = submit("gate");
  wait(bad);
  const auto either = submit("true", {.dependencies = {{when(bad, Succeeded), when(good, Succeeded)}}});
  const auto both = submit("true", {.dependencies = {{when(good, Succeeded)}, {when(bad, Succeeded)}}});
  EXPECT_EQ(status(either), "dependency");
  EXPECT_EQ(status(both), "hopeless");
  lab.let_go(good);
  EXPECT_EQ(wait(either).state, JobState::Completed);
}

TEST_F(Depending, AnArrayStandsForAllItsTasks) {
  const auto array = submit_array("0-2", "gate; exit $((GPUQ_ARRAY_TASK == 1))");
  const auto on_all = submit("true", after(array, Succeeded));
  const auto on_any_failure = submit("true", after(array, Failed));
  const auto on_last = submit("true", after("1_2", Succeeded));
  lab.let_go("1_2");
  wait(on_last);
  EXPECT_EQ(status(on_all), "dependency");
  lab.let_go("1_0");
  lab.let_go("1_1");
  wait(on_any_failure);
  EXPECT_EQ(status(on_all), "hopeless");
}

TEST_F(Depending, TasksFollowTheirCounterpartsInAnyOrder) {
  const auto first = submit_array("0-3", "gate; exit $((GPUQ_ARRAY_TASK == 1))");
  const auto second = submit_array("0-3", "true", after_same_task(first));
  lab.let_go("1_2");
  EXPECT_EQ(wait(second + "_2").state, JobState::Completed);
  EXPECT_EQ(status(second + "_0"), "dependency");
  for (const auto* task : {"1_0", "1_1", "1_3"}) lab.let_go(task);
  wait(first);

  const auto late = submit_array("0-3", "true", after_same_task(first));
  for (const auto& array : {second, late}) {
    EXPECT_EQ(wait(array + "_[0,2,3]").state, JobState::Completed);
    EXPECT_EQ(status(array + "_1"), "hopeless");
  }
}

TEST_F(Depending, NamesakesRunOneAtATimeInOrder) {
  const JobSpec single{.name = "md", .dependencies = {{{NoNamesake}}}};
  const auto first = submit("gate; echo $ME >>order", {.name = "md"});
  submit("mkdir alone && echo $ME >>order; sleep 0.05; rmdir alone", single);
  const auto last = submit("mkdir alone && echo $ME >>order", single);
  EXPECT_THAT(lab.gpuq({"why", last}).out, HasSubstr("job 2, which has the same name"));
  lab.let_go(first);
  wait(last);
  EXPECT_EQ(lab.read("order"), "1\n2\n3\n");
}

TEST_F(Depending, TimeAloneOpensAGate) {
  const auto begin = current_time() + Seconds(1);
  const auto timed = submit("true", {.not_before = begin});
  const auto delayed = submit("true", {.dependencies = {{{Started, parse_job_ref(timed), Seconds(1)}}}});
  const auto distant = submit("true", {.not_before = begin + std::chrono::hours(1)});
  EXPECT_GE(wait(timed).started, begin);
  EXPECT_GE(wait(delayed).started, *record(timed).started + Seconds(1));
  EXPECT_EQ(status(distant), "begin");
  queue->amend({.not_before = begin}, {parse_job_ref(distant)});
  EXPECT_EQ(wait(distant).state, JobState::Completed);
}

TEST_F(Depending, WhatCanNeverBeMetIsRefused) {
  const auto array = submit_array("0-1", "gate");
  const auto waits = submit("true", after(array, Ended));
  const auto last = submit("true", after(waits, Ended));
  EXPECT_THAT([&] { submit("true", after("99", Succeeded)); }, fails_with("there is no job 99"));
  EXPECT_THAT([&] { submit("true", after("1_5", Ended)); }, fails_with("there is no job 1_5"));
  EXPECT_THAT([&] { submit_array("0-3", "true", after_same_task(array)); }, fails_with("no job 1_[2-3]"));
  EXPECT_THAT(
      [&] { queue->amend({.dependencies = after(last, Ended).dependencies}, {parse_job_ref(waits)}); },
      fails_with("would wait for itself"));
}

}  // namespace
}  // namespace gpuq::test
