// Ranks and limits, without a daemon or a clock.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include "config/settings_in_force.h"
#include "schedule/order/limit_words.h"
#include "support/expect.h"
#include "syntax/text.h"

namespace gpuq::test {
namespace {

using std::chrono::days;
using std::chrono::hours;
using Numbers = std::vector<std::int64_t>;

class Order : public testing::Test {
 protected:
  Order() {
    for (int core = 0; core < 16; ++core) machine.cores.push_back({{2 * core, (2 * core) + 1}});
  }

  void configure(std::string_view toml) { settings = parse_settings(toml, "gpuq.toml"); }

  JobRecord job(const std::string& user, int gpus, JobSpec spec = {}) {
    spec.request.gpus = gpus;
    if (spec.queue.empty()) spec.queue = "normal";
    return {.id = JobId{++last_id}, .user = user, .spec = std::move(spec), .submitted = now};
  }

  JobRecord& queue(const std::string& user, int gpus, JobSpec spec = {}) {
    const auto made = job(user, gpus, std::move(spec));
    line.enter(made, true);
    return waiting[made.id] = made;
  }

  JobRecord& run(const std::string& user, int gpus, JobSpec spec = {}) {
    auto made = job(user, gpus, std::move(spec));
    made.started = now;
    return running[made.id] = made;
  }

  Standing standing() const { return {settings, machine, ledger, running, now}; }

  std::unique_ptr<Turns> walk(Standing& of) const {
    return of.walk(line, [this](JobId id) { return waiting.contains(id) ? &waiting.at(id) : nullptr; });
  }

  // The first jobs of a walk in which each of them starts, or none does.
  Numbers order(bool each_starts, std::size_t most = 1000) const {
    auto present = standing();
    const auto turns = walk(present);
    Numbers ids;
    while (ids.size() < most) {
      const auto id = turns->next();
      if (!id) break;
      ids.push_back(format_as(*id));
      if (each_starts) turns->started();
    }
    return ids;
  }

  WaitReason limit_on(const JobRecord& stopped) const {
    auto present = standing();
    for (const auto turns = walk(present); turns->next();) {
    }
    return waits_for_limit(present.overdraft(stopped).value(), running,
                           [](JobId id) { return label_of(id); });
  }

  Settings settings;
  Machine machine;
  UseLedger ledger;
  WaitingLine line;
  std::map<JobId, JobRecord> waiting;
  std::map<JobId, JobRecord> running;
  Time now{days(20'000)};
  std::int64_t last_id = 0;
};

TEST_F(Order, ANewcomerIsNextAfterTheFirstCardOfAFlood) {
  for (int task = 0; task < 300; ++task) queue("ann", 1);
  now += Seconds(1);
  queue("bob", 1);
  EXPECT_THAT(order(true, 4), ElementsAre(1, 301, 2, 3));
  run("ann", 1);
  EXPECT_THAT(order(false, 2), ElementsAre(301, 1));
  configure("fair_share.weight = 0");
  EXPECT_THAT(order(true, 3), ElementsAre(1, 2, 3));
}

TEST_F(Order, AFloodOfInstantJobsOrOfCpuJobsIsNotFree) {
  queue("ann", 0);
  queue("cat", 0);
  now += Seconds(20);
  queue("bob", 0);
  auto instant = job("ann", 0);
  instant.started = now;
  charge_run(ledger, instant, now, machine, settings.fair_share);
  run("cat", 0, {.request = {.cpus = 16}});
  EXPECT_THAT(order(false), ElementsAre(3, 1, 2));
  EXPECT_DOUBLE_EQ(standing().rank(waiting.at(JobId{2})).use, 5);  // Half the cores, for the hour's advance.
}

TEST_F(Order, UseIsTheSameWhetherARunGoesOnOrHasEndedAndThenHalves) {
  const auto& own = queue("ann", 1);
  const auto week_long = run("ann", 2);
  now += days(7);
  const double faded = 2 * 168 * 0.5 / std::numbers::ln2;
  EXPECT_NEAR(standing().rank(own).use, 10 * (faded + 2), 1e-6);
  running.clear();
  charge_run(ledger, week_long, now, machine, settings.fair_share);
  EXPECT_NEAR(standing().rank(own).use, 10 * faded, 1e-6);
  now += days(7);
  EXPECT_NEAR(standing().rank(own).points(), 336 - (5 * faded), 1e-6);
}

TEST_F(Order, RunsAddUpInAnyOrderAndAClockSetBackAddsNothing) {
  PastUse forwards;
  PastUse backwards;
  for (const int day : {1, 9}) forwards.add(1, now + days(day), now + days(day + 1), days(7));
  for (const int day : {9, 1}) backwards.add(1, now + days(day), now + days(day + 1), days(7));
  EXPECT_NEAR(forwards.hours_at(now + days(20), days(7)), backwards.hours_at(now + days(20), days(7)), 1e-9);
  EXPECT_DOUBLE_EQ(forwards.hours_at(now - days(3650), days(7)), forwards.gpu_hours);
}

TEST_F(Order, AgeOutweighsUseInTheEnd) {
  ledger["ann"] = {50, now};
  queue("ann", 1);
  now += days(7);
  const auto fresh = queue("bob", 1);
  EXPECT_THAT(order(false), ElementsAre(2, 1));
  line.leave(fresh);
  now += days(7);
  queue("bob", 1);
  EXPECT_THAT(order(false), ElementsAre(1, 3));
}

TEST_F(Order, AgeBeginsAgainAtARequeueAndNotBeforeTheTimeToBegin) {
  const auto start = now;
  for (const auto ending : {JobState::Cancelled, JobState::Interrupted}) {
    auto rerun = job("ann", 1);
    rerun.earlier_runs.push_back({.outcome = {.state = ending, .ended = start + hours(9)}});
    line.enter(waiting[rerun.id] = rerun, true);
  }
  queue("ann", 1, {.not_before = start + hours(8)});
  now += hours(1);
  queue("ann", 1);
  EXPECT_EQ(standing().rank(waiting.at(JobId{3})).age, 0);
  now += hours(9);
  EXPECT_THAT(order(false), ElementsAre(2, 4, 3, 1));
  EXPECT_DOUBLE_EQ(standing().rank(waiting.at(JobId{1})).age, 1);
}

TEST_F(Order, AJobWithEveryCoreCountsAsEveryCard) {
  machine.gpus.resize(4);
  for (int cpu = 32; cpu < 40; ++cpu) machine.cores.push_back({{cpu}});
  const Tariff tariff(machine);
  EXPECT_EQ(tariff.amount(Claimed({.cpus = 40})).cores, 24);
  EXPECT_EQ(tariff.cards(Claimed({.gpus = 1, .cpus = 40})), 4);
  EXPECT_EQ(tariff.cards(Claimed({.cpus = 40})), 4);
  EXPECT_EQ(tariff.cards(Claimed({.gpus = 1, .cpus = 20})), 1);
}

TEST_F(Order, AnyLineComesInTheOrderOfItsPoints) {
  configure("[partitions.normal]\n[partitions.urgent]\npriority = 40\n");
  std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed): so that a failure can be repeated.
  const auto below = [&](unsigned bound) { return static_cast<int>(random() % bound); };
  const Words users{"ann", "bob", "cat"};
  for (int round = 0; round < 20; ++round) {
    ledger[users.at(below(3))].add(below(5), now - hours(below(9)), now, days(7));
    for (int added = 0; added < 20; ++added) {
      now += Milliseconds(below(2) * below(9'000'000));
      queue(users.at(below(3)), below(3),
            {.queue = below(4) == 0 ? "urgent" : "", .nice = below(3) * (below(60) - 9)});
    }
    const auto gone = std::next(waiting.begin(), below(10));
    line.leave(gone->second);
    waiting.erase(gone);

    Numbers expected;
    for (const auto& [id, record] : waiting) expected.push_back(format_as(id));
    const auto present = standing();
    std::ranges::sort(expected, {}, [&](std::int64_t id) {
      return std::pair(std::round(-1e8 * present.rank(waiting.at(JobId{id})).points()), id);
    });
    ASSERT_EQ(order(false), expected) << "round " << round;
  }
}

TEST_F(Order, AWalkCanBeSteered) {
  for (const char* user : {"ann", "ann", "bob", "bob"}) queue(user, 1);
  queue("ann", 0);
  const auto held = job("bob", 1);
  line.enter(waiting[held.id] = held, false);
  auto present = standing();
  const auto turns = walk(present);
  EXPECT_FALSE(turns->call_up(held.id));
  EXPECT_TRUE(turns->call_up(JobId{3}));
  EXPECT_EQ(turns->next(), JobId{1});
  turns->leave_lane();
  EXPECT_EQ(turns->next(), JobId{4});
  turns->drop_cpu_jobs();
  EXPECT_EQ(turns->next(), std::nullopt);
}

TEST_F(Order, EachLimitStopsJustItsOwnJobs) {
  for (const char* user : {"ann", "ann", "ann", "bob", "bob"}) queue(user, 1, {.request = {.cpus = 3}});
  queue("ann", 0, {.queue = "other"});
  const std::vector<std::pair<std::string, Numbers>> cases{
      {"", {1, 2, 3, 4, 5, 6}},
      {"user_limits.gpus = 1", {1, 4, 6}},
      {"user_limits.gpus = 1\nusers.bob.gpus = 'Unlimited'", {1, 4, 5, 6}},
      {"user_limits.running_jobs = 2\nusers.bob.gpus = 1", {1, 2, 4}},
      {"user_limits.cores = 5", {1, 2, 4, 5}},
      {"partitions.normal.limits.gpus = 4", {1, 2, 3, 4, 6}},
      {"partitions.normal.user_limits.running_jobs = 1", {1, 4, 6}},
  };
  for (const auto& [toml, started] : cases) {
    configure("fair_share.weight = 0\n" + toml);
    EXPECT_EQ(order(true), started) << toml;
  }
}

TEST_F(Order, SmallJobsCannotKeepALargeOneFromALimit) {
  configure("partitions.normal.limits.gpus = 4");
  run("cat", 1);
  const auto& large = queue("ann", 4);
  const auto& small = queue("bob", 1);
  queue("bob", 0);
  EXPECT_THAT(order(true), ElementsAre(4));
  EXPECT_THAT(limit_on(large).explanation,
              HasSubstr("partition 'normal' may have 4 GPUs at once, and has 1"));
  EXPECT_THAT(limit_on(large).blockers, ElementsAre(JobId{1}));
  EXPECT_THAT(limit_on(small).blockers, ElementsAre(large.id));

  configure("partitions.normal.limits.gpus = 3");
  EXPECT_THAT(order(false), ElementsAre(3, 4));
  EXPECT_THAT(limit_on(large).explanation, HasSubstr("limits have changed"));
}

TEST_F(Order, WhatCanNeverStartOrMayNotWaitIsRefused) {
  configure("[user_limits]\ncores = 2\nwaiting_jobs = 2\n[partitions.full.limits]\nwaiting_jobs = 0");
  EXPECT_FALSE(beyond_limits(job("ann", 2), settings, machine));
  EXPECT_EQ(beyond_limits(job("ann", 0, {.request = {.cpus = 5}}), settings, machine).value().cause,
            "the job needs 3 cores, but user ann may have 2 cores at once");
  queue("ann", 1);
  line.enter(job("ann", 1, {.queue = "other"}), false);
  EXPECT_THAT(no_room_to_wait(job("ann", 0), {}, line, settings).value().cause, HasSubstr("2 jobs waiting"));
  EXPECT_FALSE(no_room_to_wait(job("ann", 0), "other", line, settings));
  EXPECT_FALSE(no_room_to_wait(job("bob", 0), {}, line, settings));
  EXPECT_TRUE(no_room_to_wait(job("bob", 0, {.queue = "full"}), "normal", line, settings));

  configure("");
  for (int name = 0; name < max_queues_in_use; ++name) queue("bob", 0, {.queue = std::to_string(name)});
  EXPECT_FALSE(no_room_to_wait(job("bob", 0, {.queue = "7"}), {}, line, settings));
  EXPECT_TRUE(no_room_to_wait(job("bob", 0), {}, line, settings));
}

TEST_F(Order, MistakenSettingsAreNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"user_limits.gpu = 1", "Did you mean 'gpus'"},
      {"users.ann.cores = -1", "from 0 up"},
      {"users.ann = 2", "table"},
      {"fair_share.half_life = 0", "weight = 0"},
      {"partitions.a.priority = 'high'", "priority"},
  };
  for (const auto& mistake : cases)
    EXPECT_THAT([&] { configure(mistake.first); }, fails_with("gpuq.toml:1", mistake.second));
}

}  // namespace
}  // namespace gpuq::test
