#include "store/store.h"

#include <functional>
#include <map>

#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

JobRecord finished_at(JobId id, int second) {
  return {
      .id = id, .state = JobState::Completed, .outcome = Outcome{JobState::Completed, Time(Seconds(second))}};
}

std::vector<std::int64_t> ids_of(Rows rows, std::size_t most = 1000) {
  std::vector<std::int64_t> ids;
  while (ids.size() < most && rows.next()) ids.push_back(format_as(rows.id()));
  return ids;
}

TEST(Store, OnlyWhatWasCommittedLasts) {
  const TempFolder folder;
  const JobSpec spec{.name = "caf\xe9'); DROP TABLE jobs; --", .request = {.gpus = 2, .links = Links::P2p}};
  const Payload payload{.script = std::string("a\0\xff", 3), .environment = {{"\xfe", "\xfd"}}};
  {
    Store store(folder / "db");
    EXPECT_EQ(store.add({.spec = spec}, payload, "kept"), JobId{1});
    store.commit();
    store.add({}, {}, "rolled back");
    store.roll_back();
    store.add({}, {}, "never committed");
  }
  Store store(folder / "db");
  EXPECT_THAT(ids_of(store.unfinished()), ElementsAre(1));
  EXPECT_EQ(store.find_request("kept").value().spec, spec);
  EXPECT_EQ(store.payload(JobId{1}), payload);
}

TEST(Store, FinishedJobsAreFoundByWhenTheyEnded) {
  const TempFolder folder;
  Store store(folder / "db");
  for (const int second : {30, 10, 20})
    store.update(finished_at(store.add({}, {}, std::to_string(second)), second));
  EXPECT_THAT(ids_of(store.unfinished()), IsEmpty());
  EXPECT_THAT(ids_of(store.finished({.after = {Time(Seconds(20)), {}}, .latest_first = true})),
              ElementsAre(1, 3));
  EXPECT_THAT(ids_of(store.finished({.after = {Time(Seconds(10)), JobId{2}}})), ElementsAre(3, 1));
  EXPECT_THAT(ids_of(store.finished({.before = {Time(Seconds(30)), JobId{1}}})), ElementsAre(2, 3));
}

TEST(Store, AnArraysFailuresAreGatheredFromItsParts) {
  const TempFolder folder;
  Store store(folder / "db");
  const auto gathered = [&](JobId array, const std::vector<Indices::Run>& parts) {
    for (const auto& run : parts)
      store.add_part(
          {.array = ArrayPart{.id = array, .tasks = {{run}}}, .outcome = Outcome{JobState::Failed}});
    return format_indices(store.failed_tasks(array));
  };
  EXPECT_EQ(gathered(JobId{100}, {{4, max_task_index}, {2, 2}, {1, 1}, {3, 3}}), "1-1000000");
  EXPECT_EQ(gathered(JobId{200}, {{1, 9, 2}, {2, 8, 2}, {20, 20}}), "1-9,20");
  EXPECT_EQ(gathered(JobId{300}, {{1, 2}, {3, 9, 3}, {10, 10}}), "1-2,3-9:3,10");
}

TEST(Store, NoLookUpCostsMoreInALongerHistory) {
  const TempFolder folder;
  Store store(folder / "db");
  const auto array = store.add({.array = ArrayPart{.tasks = {{{1, 5000}}}}}, {}, "array");
  int count = 0;
  const auto add_finished = [&](const char* user, const char* name) {
    auto job = finished_at({}, ++count);
    job.user = user;
    job.spec.name = name;
    store.add(job, {}, std::to_string(count));
    job.array = {.id = array, .tasks = {{{count, count}}}};
    store.add_part(job);
  };
  const std::map<std::string, std::function<void()>> look_ups{
      {"by id", [&] { EXPECT_TRUE(store.find(JobId{2})); }},
      {"by request", [&] { EXPECT_FALSE(store.find_request("none")); }},
      {"payload", [&] { store.payload(array); }},
      {"unfinished", [&] { EXPECT_THAT(ids_of(store.unfinished()), ElementsAre(1)); }},
      {"by user", [&] { EXPECT_THAT(ids_of(store.finished({.user = "ana"})), ElementsAre(2, 3)); }},
      {"by name", [&] { EXPECT_THAT(ids_of(store.finished({.name = "RARE"})), ElementsAre(2, 3)); }},
      {"by both", [&] { EXPECT_THAT(ids_of(store.finished({.user = "bo", .name = "rare"})), IsEmpty()); }},
      {"latest", [&] { ids_of(store.finished({.latest_first = true}), 5); }},
      {"since", [&] { ids_of(store.finished({.after = {Time(Seconds(count)), {}}})); }},
      {"one task", [&] { EXPECT_EQ(store.array_parts({array, Indices::of({1})}).size(), 2); }},
      {"all tasks", [&] { EXPECT_EQ(store.all_tasks(array).size(), 5000); }},
      {"failed tasks", [&] { EXPECT_TRUE(store.failed_tasks(array).empty()); }},
      {"worst task", [&] { EXPECT_EQ(store.worst_part(array), array); }},
      {"expendable", [&] { EXPECT_TRUE(store.is_expendable(JobId{2}, Time(Seconds(5)))); }},
      {"removal", [&] {
         store.remove(JobId{2}, 10);
         store.roll_back();
       }}};
  const auto costs_with = [&](int jobs) {
    while (count < jobs) add_finished("bo", "common");
    store.commit();
    std::map<std::string, std::int64_t> costs;
    for (const auto& [name, look_up] : look_ups) {
      const auto before = store.steps();
      look_up();
      costs[name] = store.steps() - before;
    }
    return costs;
  };
  add_finished("ana", "rare");
  const auto short_history = costs_with(10);
  EXPECT_EQ(costs_with(500), short_history);
}

TEST(Store, WhatPayloadsShareIsStoredOnceAndOutlastsAllButTheLast) {
  const TempFolder folder;
  Payload payload{.script = "sleep $1", .environment = {{"MODULES", std::string(100'000, 'm')}}};
  const auto count_pieces = [&] {
    Database database(folder / "db");
    auto row = database.query("SELECT count(*) FROM pieces");
    row.next();
    return row.integer(0);
  };
  {
    Store store(folder / "db");
    for (const char* argument : {"1", "2", "3"}) {
      payload.arguments = {argument};
      store.add({}, payload, argument);
    }
    store.remove(JobId{1}, 10);
    store.commit();
    EXPECT_EQ(store.payload(JobId{3}), payload);
  }
  EXPECT_EQ(count_pieces(), 4);
  {
    Store store(folder / "db");
    for (const auto id : {JobId{2}, JobId{3}}) store.remove(id, 10);
    store.commit();
    EXPECT_EQ(store.add({}, {}, "next"), JobId{4});
  }
  EXPECT_EQ(count_pieces(), 0);
}

TEST(Store, ANewerOrForeignFileIsRefusedUntouched) {
  const TempFolder folder;
  Database(folder / "newer").script("PRAGMA user_version = 99");
  folder.write("foreign", std::string(4096, 'x'));
  for (const auto& refused : {std::pair("newer", "newer gpuq"), std::pair("foreign", "not a database")}) {
    const auto file = folder / refused.first;
    const auto before = os::read_file(file);
    EXPECT_THAT([&] { Store store(file); }, fails_with(refused.second));
    EXPECT_EQ(os::read_file(file), before);
  }
}

}  // namespace
}  // namespace gpuq::test
