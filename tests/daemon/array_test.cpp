#include "daemon/core_lab.h"

namespace gpuq::test {
namespace {

using Arrays = CoreLab;

TEST_F(Arrays, EachTaskRunsOnceWithAnIdOfItsOwnAndTheLastKeepsTheArrays) {
  const auto array = submit_array("1-19:2,40", "echo $GPUQ_ARRAY_TASK >>ran; exit $((GPUQ_ARRAY_TASK % 7))",
                                  {.request = {.gpus = 1}});
  EXPECT_EQ(label_of(wait(array)), "1_13");
  EXPECT_EQ(lab.shell("sort -n ran | xargs").out, "1 3 5 7 9 11 13 15 17 19 40\n");
  EXPECT_EQ(record("1_1").id, JobId{2});
  EXPECT_EQ(record("1_40").id, JobId{1});
  EXPECT_EQ(lab.wait(array), 6);
  EXPECT_EQ(lab.wait("1_7"), 0);
}

TEST_F(Arrays, AHundredThousandTasksAreOneRecord) {
  const auto array = submit_array("0-99999", "gate", {.request = {.gpus = 2}});
  EXPECT_EQ(lab.shell("gpuq jobs --json | jq -c 'map(.label)'").out, "[\"1_[2-99999]\",\"1_0\",\"1_1\"]\n");
  EXPECT_TRUE(act(JobAction::Cancel, array));
  wait(array);
  EXPECT_EQ(queue->jobs({.finished_since = Time{}}).size(), 3);
}

TEST_F(Arrays, ItsTasksGoBeforeALaterJob) {
  const auto blocker = submit("gate", {.request = {.gpus = 4}});
  submit_array("0-3", "gate", {.request = {.gpus = 1}});
  const auto later = submit("true", {.request = {.gpus = 1}});
  lab.let_go(blocker);
  lab.await_gate("2_3");
  EXPECT_EQ(status(later), "resources");
}

TEST_F(Arrays, AThrottleHoldsThroughRestartsAndLetsOthersPass) {
  const auto array = submit_array("0-5", "gate", {.array_throttle = 2});
  EXPECT_EQ(status("1_[2-5]"), "throttle");
  EXPECT_EQ(wait(submit("true")).state, JobState::Completed);

  // Now two records wait, and only one may take the next place.
  act(JobAction::Hold, "1_4");
  act(JobAction::Release, "1_4");
  restart_daemon();
  lab.let_go("1_0");
  lab.await_gate("1_2");
  EXPECT_EQ(lab.json({"daemon", "status"}, "/running_jobs"), "2");

  queue->amend({.array_throttle = 0}, {parse_job_ref(array)});
  EXPECT_EQ(lab.json({"daemon", "status"}, "/running_jobs"), "5");
}

TEST_F(Arrays, ARequeuedArrayKeepsToItsThrottleAndFillsIt) {
  const auto array = submit_array("0-7", "[ -e again ] || exit 0; gate", {.array_throttle = 1});
  wait(array);  // One by one, since requeued tasks wait in the order in which they ended.
  lab.folder.write("again", "");
  act(JobAction::RequeueHeld, array);
  queue->amend({.array_throttle = 3}, {parse_job_ref(array)});
  act(JobAction::Release, array);
  act(JobAction::Hold, "1_7");  // The first in line for a place.
  for (const auto* task : {"1_0", "1_1", "1_2", "1_3"}) {
    EXPECT_EQ(lab.json({"daemon", "status"}, "/running_jobs"), "3");
    lab.let_go(task);
    wait(task);
  }
  EXPECT_EQ(lab.json({"daemon", "status"}, "/running_jobs"), "3");
}

TEST_F(Arrays, EachTaskHasItsOwnWaitForLinks) {
  Words holders(4);  // By card.
  for (int count = 0; count < 4; ++count) {
    const auto holder = submit("gate", {.request = {.gpus = 1}});
    holders.at(record(holder).allocation.value().gpus.at(0)) = holder;
  }
  const auto free_card = [&](int card) {
    lab.let_go(holders.at(card));
    wait(holders.at(card));
  };
  const auto array = submit_array("0-1", "gate", {.request = {.gpus = 2}});
  free_card(1);
  free_card(2);
  EXPECT_TRUE(record(array + "_1").links_wait_began.has_value());
  free_card(0);
  EXPECT_EQ(status(array + "_0"), "running");
  EXPECT_FALSE(record(array + "_1").links_wait_began.has_value());
}

TEST_F(Arrays, TasksCanBeCancelledAndRequeuedOneByOne) {
  const auto array = submit_array("0-6", "echo $GPUQ_ARRAY_TASK >>ran; gate", {.array_throttle = 1});
  lab.await_gate("1_0");
  EXPECT_EQ(lab.gpuq({"cancel", "1_0", "1_[2-4]", "1_3", "1_6"}).status, 0);
  EXPECT_THAT(lab.gpuq({"cancel", "1_9"}).err, HasSubstr("there is no job 1_9"));
  for (const auto* task : {"1_1", "1_3", "1_5"}) lab.let_go(task);
  wait(array);
  EXPECT_TRUE(act(JobAction::Requeue, "1_3"));
  EXPECT_EQ(wait("1_3").state, JobState::Completed);
  EXPECT_EQ(lab.read("ran"), "0\n1\n5\n3\n");
  EXPECT_EQ(status("1_4"), "cancelled");
}

TEST_F(Arrays, ReasonsNameATaskByItsLabel) {
  submit_array("1-8", "gate", {.name = "scan", .request = {.gpus = 1}});
  const auto reason = [&](const std::string& label) { return record(label).wait_reason.value().explanation; };
  EXPECT_THAT(reason("1_5"), HasSubstr("Job 1_1 holds GPU 0. Job 1_2 holds GPU 1."));
  EXPECT_EQ(reason(submit("true", {.request = {.gpus = 1}})), "Job 1_5 is ahead of it and waits for GPUs.");
  EXPECT_THAT(reason(submit("true", {.request = {.cpus = 32}})), HasSubstr("1_1, 1_2, 1_3 and 1_4."));

  const auto after = [&](const Condition& condition) {
    return reason(submit("true", {.name = "scan", .dependencies = {{condition}}}));
  };
  EXPECT_EQ(after({Condition::Kind::NoNamesake}), "It waits for job 1_4, which has the same name, to end.");
  EXPECT_EQ(after({Condition::Kind::Succeeded, record("1_2").id}), "It waits for job 1_2 to succeed.");
  EXPECT_EQ(after({Condition::Kind::Succeeded, JobId{1}}), "It waits for job 1 to succeed.");
}

TEST_F(Arrays, ALimitIsKeptForATaskByItsLabel) {
  lab.configure("user_limits.gpus = 3");
  submit_array("1-4", "gate", {.request = {.gpus = 2}});
  EXPECT_THAT(record(submit("true", {.request = {.gpus = 1}})).wait_reason.value().explanation,
              HasSubstr("is kept for job 1_2."));
}

TEST_F(Arrays, TheLogAndScratchNotesNameATaskByItsLabel) {
  lab.configure(fmt::format("scratch = ['{}']", (lab.folder / "scratch").native()));
  submit_array("1-2", "touch $GPUQ_SCRATCH/left; gate; exit 1");
  lab.let_go("1_2");
  lab.await_gate("1_1");
  EXPECT_THAT(lab.shell("ps -o args= -p $(<supervisor-1_1)").out, HasSubstr("supervise 1_1"));
  kill_now(lab.supervisor("1_1"));
  wait("1");
  EXPECT_THAT(lab.read(lab.home() / "daemon.log"), HasSubstr("job 1_1 has lost its supervisor"));
  EXPECT_THAT(lab.shell("grep -rh folder scratch").out, HasSubstr("scratch folder of gpuq job 1_2,"));
}

TEST_F(Arrays, CommandsThatTakeOneJobAskForATask) {
  wait(submit_array("0-1", "echo I am $ME"));
  EXPECT_THAT(lab.gpuq({"logs", "1"}).err, HasSubstr("is an array"));
  EXPECT_EQ(lab.gpuq({"logs", "1_1"}).out, "I am 1_1\n");
  EXPECT_EQ(lab.field("1_0", "array"), R"({"id":1,"tasks":"0"})");
}

}  // namespace
}  // namespace gpuq::test
