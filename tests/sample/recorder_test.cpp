#include "sample/recorder.h"

#include <array>

#include "job/summarise.h"
#include "md/run_watch.h"
#include "sample/history_files.h"
#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

using namespace std::chrono_literals;
using sample::Observation;

// No process has a pid this high, so names come from the readings alone.
constexpr int first_made_up_pid = 5'000'000;

os::ProcessReading made_up_process(int number, int threads, Milliseconds cpu_time) {
  const int pid = first_made_up_pid + 1000 * number;
  os::ProcessReading reading{
      .process = {.id = {pid, 1}, .resident_bytes = gibibyte}, .short_name = "md", .cpu_time = cpu_time};
  for (int at = 0; at < threads; ++at)
    reading.threads.push_back(
        {{pid + at, 1}, "worker", at == 0 ? cpu_time : 0ms, cpu_time / 4, {0, 1, 3, 8, 40}});
  return reading;
}

class Recording : public testing::Test {
 protected:
  // Of one card, whose UUID is "a".
  void see(const GpuStatus& status, Milliseconds span = 10s, bool suspended = false) {
    recorder.add({.time = now += span, .span = span, .suspended = suspended, .cards = {{0, "a", status}}});
  }
  void see(const os::FamilyReading& family) {
    recorder.add({.time = now += 10s, .span = 10s, .family = family});
  }
  const CardSummary& card() const { return recorder.summary().cards.at(0); }

  const Time start{1'800'000'000s};
  Time now = start;
  sample::Recorder recorder{start, {"a"}, {.warn_after = 30s}};
  TempFolder folder;
};

TEST_F(Recording, ASuccessorGoesOnFromTheHistoryAfterAGap) {
  const auto run_in = [](const char* file, int step) {
    return md::Run{.log = {.engine = "gromacs", .file = file, .step = step, .time_step = 1.0}};
  };
  recorder.add({.time = now += 30s,
                .span = 30s,
                .family = {{made_up_process(1, 1, 10s), made_up_process(2, 1, 20s)}, 30s},
                .cards = {{0, "a", {.utilisation = 90, .power = 100}}},
                .runs = {run_in("heat.log", 1000), run_in("md.log", 2000)}});
  const auto saved = decode_history(encode_history(recorder.history()));

  recorder = {start, {"a"}, {}};
  recorder.take_over(saved, {.time = now += 10s, .span = 40s, .family = {{made_up_process(2, 1, 30s)}, 40s}});
  recorder.add({.time = now += 10s,
                .span = 10s,
                .family = {{made_up_process(2, 1, 40s)}, 50s},
                .cards = {{0, "a", {.utilisation = 50, .power = 100}}},
                .runs = {run_in("md.log", 5000)}});
  const auto history = recorder.history();
  ASSERT_EQ(history.samples.size(), 3);
  EXPECT_EQ(history.samples[0].cards.at(0).utilisation, 90);
  EXPECT_EQ(history.samples[1].cards.at(0).utilisation, std::nullopt);
  EXPECT_EQ(history.samples[2].busy_cores, 1);
  EXPECT_EQ(card().utilisation, 80);
  EXPECT_EQ(card().energy, 5000);
  EXPECT_EQ(history.summary.cpu_time, 50s);
  EXPECT_EQ(history.summary.simulated_ns, 6);
  EXPECT_EQ(history.processes.size(), 2);
}

TEST_F(Recording, AMonthOnEightCardsTakesUnderAMegabyteAndKeepsItsShape) {
  const Words uuids{"a", "b", "c", "d", "e", "f", "g", "h"};
  recorder = {start, uuids, {}};
  for (int look = 1; now < start + 31 * 24h; ++look) {
    Observation seen{.time = now += 10min, .span = 10min};
    // A new process for every look, and a card that rests for the second half.
    seen.family = {{made_up_process(look, 4, 300s)}, look * 300s};
    for (const auto& uuid : uuids) {
      const int load = uuid == "a" && now > start + 372h ? 0 : 90 + look % 7;
      seen.cards.push_back({0,
                            uuid,
                            {.utilisation = load,
                             .memory_used = 20 * gibibyte + look,
                             .temperature = 70 + look % 3,
                             .power = 250.5 + look % 11}});
    }
    recorder.add(seen);
  }
  sample::save_history(folder / "history", recorder.history());
  EXPECT_LT(std::filesystem::file_size(folder / "history"), 1'000'000);

  const auto history = decode_history(os::read_file(folder / "history"));
  ASSERT_THAT(history.samples.size(), testing::AllOf(testing::Ge(150), testing::Le(400)));
  EXPECT_EQ(history.samples.back().ended, now);
  for (auto begun = start; const auto& sample : history.samples) {
    EXPECT_LE(sample.ended - begun, 6h);
    EXPECT_EQ(sample.busy_cores, 0.5);
    if (sample.ended <= start + 372h) {
      EXPECT_NEAR(*sample.cards[0].utilisation, 93, 3);
    } else if (begun >= start + 372h) {
      EXPECT_EQ(sample.cards[0].utilisation, 0);
    }
    begun = sample.ended;
  }
  EXPECT_NEAR(*history.summary.cards[0].utilisation, 46.5, 0.1);
  EXPECT_NEAR(*history.summary.cards[1].energy / 3.6e6, 0.2555 * 744, 0.1);
  EXPECT_EQ(history.summary.cpu_time, 372h);
}

TEST_F(Recording, AMonthAtTheUsualIntervalHasNoMoreSamples) {
  sample::Series series(0);
  while (now < start + 31 * 24h) series.add({.ended = now += 10s}, 10s);
  EXPECT_THAT(series.samples().size(), testing::AllOf(testing::Ge(150), testing::Le(400)));
}

TEST_F(Recording, HordesOfThreadsAndWordyLogsStayWithinTheLimit) {
  Observation seen{.time = now + 10s, .span = 10s};
  for (int at = 0; at < 300; ++at) seen.family.living.push_back(made_up_process(at, 20, at * 1ms));
  seen.runs.assign(md::max_runs, {.log = {.command = std::string(30'000, 'x')}});
  seen.runs.back().log.engine = "gromacs";
  recorder.add(seen);
  sample::save_history(folder / "history", recorder.history());
  EXPECT_LT(std::filesystem::file_size(folder / "history"), 1'000'000);

  const auto history = decode_history(os::read_file(folder / "history"));
  EXPECT_EQ(history.summary.threads, 6000);
  EXPECT_EQ(history.runs.back().log.engine, "gromacs");
  EXPECT_EQ(history.processes.back().thread_count, 20);
  EXPECT_EQ(history.processes.back().threads.at(0).cpu_time, 299ms);
}

TEST_F(Recording, WhatWasNotReadIsNeverZero) {
  see(GpuStatus{});
  EXPECT_EQ(card().utilisation, std::nullopt);
  EXPECT_EQ(card().energy, std::nullopt);
  see({.utilisation = 80, .power = 200});
  see(GpuStatus{});
  EXPECT_EQ(card().utilisation, 80);
  EXPECT_EQ(card().energy, std::nullopt) << "the power is known for only a third of the run";
  see({.power = 100});
  EXPECT_EQ(card().energy, 150 * 40);

  const auto first = decode_history(encode_history(recorder.history())).samples.at(0);
  EXPECT_FALSE(first.cards[0].utilisation || first.cards[0].memory || first.cards[0].temperature ||
               first.cards[0].power || first.memory || first.waiting_cores);
}

TEST_F(Recording, TheEnergyMeterBridgesGapsAndSurvivesAReset) {
  see({.power = 100, .energy = 50'000});
  see(GpuStatus{});
  see({.power = 1, .energy = 56'000});
  EXPECT_DOUBLE_EQ(*card().energy, 1000 + 6000);
  see({.power = 50, .energy = 3});
  EXPECT_DOUBLE_EQ(*card().energy, 7000 + 500);
}

TEST_F(Recording, ACardIsIdleOnlyAfterAnUnbrokenRowOfLowReadings) {
  const std::array<std::function<void()>, 3> breaks{[&] { see({.utilisation = 5}); },
                                                    [&] { see(GpuStatus{}); },
                                                    [&] { see({.utilisation = 0}, 1h, true); }};
  for (const auto& break_the_row : breaks) {
    for (int look = 0; look < 3; ++look) see({.utilisation = 4});
    EXPECT_EQ(card().idle_since, std::nullopt);
    see({.utilisation = 0});
    EXPECT_EQ(card().idle_since, now - 30s);
    EXPECT_EQ(recorder.wholly_idle_for(), 30s);
    break_the_row();
    EXPECT_EQ(card().idle_since, std::nullopt);
    EXPECT_EQ(recorder.wholly_idle_for(), std::nullopt);
  }
  EXPECT_GT(card().utilisation, 3) << "the suspended hour must not count";
  EXPECT_EQ(recorder.history().suspended_time, 1h);
}

TEST_F(Recording, AClockThatJumpsMakesNoCardIdle) {
  see({.utilisation = 0});
  now += 8h;
  see({.utilisation = 0});
  EXPECT_EQ(recorder.wholly_idle_for(), 10s);
}

TEST_F(Recording, CpuTimeCountsTheDeadOnceAndNeverFalls) {
  see({{made_up_process(1, 2, 8s)}, 8s});
  see({{made_up_process(2, 2, 4s)}, 20s});
  EXPECT_EQ(recorder.summary().cpu_time, 20s);
  see({{made_up_process(2, 2, 14s)}, 14s});  // The parent of the first did not keep its time.
  EXPECT_EQ(recorder.summary().cpu_time, 30s);
  EXPECT_EQ(recorder.summary().busy_cores, 1);
  EXPECT_EQ(recorder.history().wait_time, 2 * (8s + 14s) / 4);
}

TEST_F(Recording, RunsThatAreNoLongerKeptStillCountAsSimulated) {
  std::vector<md::Run> runs;
  for (int count = 0; count < 100; ++count) {
    runs.push_back({.log = {.file = "md.log", .step = 1000, .time_step = 1}, .first_seen = now});
    if (runs.size() > md::max_runs) runs.erase(runs.begin());
    recorder.add({.time = now += 10s, .span = 10s, .runs = runs});
  }
  EXPECT_EQ(recorder.summary().simulated_ns, 100);
}

TEST_F(Recording, RunsAtOnceAddUpAndRunsInTurnDoNot) {
  const auto run = [&](Seconds from, Seconds to, double speed, int step) {
    return md::Run{.log = {.step = step, .last_step = 100, .ns_per_day = speed},
                   .first_seen = start + from,
                   .last_seen = start + to};
  };
  JobSummary summary;
  summarise_runs({run(0s, 10s, 1, 100), run(10s, 50s, 20, 100), run(20s, 50s, 30, 50)}, summary);
  EXPECT_EQ(summary.ns_per_day, 50);
  EXPECT_EQ(summary.progress, 0.75);
}

TEST_F(Recording, OnlyOldHistoriesExpire) {
  const auto old = folder.write("histories/1-a", "{}");
  const auto recent = folder.write("histories/2-b", "{}");
  std::filesystem::last_write_time(old, std::filesystem::last_write_time(old) - 49h);
  sample::expire_histories(folder / "histories", 48h);
  EXPECT_FALSE(std::filesystem::exists(old));
  EXPECT_TRUE(std::filesystem::exists(recent));
}

}  // namespace
}  // namespace gpuq::test
