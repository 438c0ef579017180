#include "store/store.h"

#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

JobRecord finished_at(JobId id, int second) {
  return {
      .id = id, .state = JobState::Completed, .outcome = Outcome{JobState::Completed, Time(Seconds(second))}};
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
  ASSERT_EQ(store.unfinished().size(), 1);
  EXPECT_EQ(store.find_request("kept").value().spec, spec);
  EXPECT_EQ(store.payload(JobId{1}), payload);
}

TEST(Store, FinishedJobsAreFoundByWhenTheyEnded) {
  const TempFolder folder;
  Store store(folder / "db");
  for (const int second : {30, 10, 20})
    store.update(finished_at(store.add({}, {}, std::to_string(second)), second));
  const auto has_id = [](int id) { return testing::Field(&JobRecord::id, JobId{id}); };
  EXPECT_THAT(store.unfinished(), IsEmpty());
  EXPECT_THAT(store.latest_finished(Time(Seconds(20)), {}), ElementsAre(has_id(1), has_id(3)));
  EXPECT_THAT(store.latest_finished({}, 1), ElementsAre(has_id(1)));
}

TEST(Store, AnArraysTasksAreGatheredFromItsParts) {
  const TempFolder folder;
  Store store(folder / "db");
  const auto gathered = [&](JobId array, const std::vector<Indices::Run>& parts) {
    for (const auto& run : parts) store.add_part({.array = ArrayPart{.id = array, .tasks = {{run}}}});
    return format_indices(store.all_tasks(array));
  };
  EXPECT_EQ(gathered(JobId{100}, {{4, max_task_index}, {2, 2}, {1, 1}, {3, 3}}), "1-1000000");
  EXPECT_EQ(gathered(JobId{200}, {{1, 9, 2}, {2, 8, 2}, {20, 20}}), "1-9,20");
  EXPECT_EQ(gathered(JobId{300}, {{1, 2}, {3, 9, 3}, {10, 10}}), "1-2,3-9:3,10");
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
