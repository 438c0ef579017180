#include "cli/top/frame.h"

#include "support/expect.h"
#include "syntax/text.h"
#include "syntax/width.h"
#include "views/past_jobs.h"

namespace gpuq::test {
namespace {

cli::Scene busy_scene(int waiting) {
  cli::Scene scene{.now = at_hour(2), .host = "bench"};
  scene.use.gpus = {{JobId{1}}, {{}, "has fallen off the bus"}};
  auto& [machine, status, driver, cuda] = scene.use.snapshot;
  machine.gpus = {{.index = 0, .uuid = "SIM-0", .model = "GeForce RTX 3090", .memory = 24 * gibibyte},
                  {.index = 1, .uuid = "SIM-1"}};
  status = {{.utilisation = 97, .memory_used = 2 * gibibyte, .temperature = 71, .power = 310.2}, {}};
  scene.loads["SIM-0"].add({at_hour(1), scene.now}, 97);

  auto& job = scene.jobs.emplace_back(past_job(1, "ana", {0}, 0, std::nullopt));
  job.spec.time_limit = std::chrono::hours(4);
  job.summary = {.ns_per_day = 123.4, .progress = 0.4, .expected_finish = at_hour(5), .busy_cores = 1.5};
  for (int id = 2; id < 2 + waiting; ++id) {
    scene.jobs.push_back({.id = JobId{id},
                          .user = "ben",
                          .spec = {.name = "水の箱\x1b[2J and a name that goes on"},
                          .submitted = at_hour(1),
                          .wait_reason = WaitReason{.summary = "linked GPUs"}});
  }
  return scene;
}

Words frame_lines(const cli::Scene& scene, const cli::Canvas& canvas) {
  Words lines;
  for (const auto& line : draw_frame(scene, canvas)) {
    auto& text = lines.emplace_back();
    for (const auto& cell : line) text += cell.text;
  }
  return lines;
}

TEST(TopFrame, ShowsCardsJobsAndTheQueue) {
  auto lines = frame_lines(busy_scene(1), {.columns = 119});
  EXPECT_THAT(lines.at(0), HasSubstr("1 of 2 GPUs taken, 1 running, 1 waiting"));
  lines.erase(lines.begin());
  EXPECT_EQ(fmt::to_string(fmt::join(lines, "\n")), R"(
GPU  MODEL             LOAD  LAST 5 MIN       MEMORY  TEMP  POWER  USER  JOB
0    GeForce RTX 3090   97%  ###############  2G/24G   71C   310W  ana   1 run1
1    -                    -                        -     -      -        has fallen off the bus

RUNNING  NAME  USER  GPUS   CPUS  NS/DAY  DONE              RAN  LEFT  LIMIT IN  NOTE
1        run1  ana   0     1.5/2     123   40%  ####......   2h    3h        2h  will time out

WAITING  NAME                     USER  GPUS  WAITED  REASON
2        ???\x1b[2J and a name ~  ben      0      1h  linked GPUs)");
}

TEST(TopFrame, FitsAnyTerminalAndAccountsForWhatItLeavesOut) {
  const auto scene = busy_scene(20);
  for (std::size_t size = 1; size <= 130; ++size) {
    const cli::Canvas canvas{size, 1 + size % 32, size % 3 > 0};
    const auto lines = frame_lines(scene, canvas);
    ASSERT_LE(lines.size(), canvas.rows);
    for (const auto& line : lines) ASSERT_TRUE(width_of(line) <= size && line == printable(line)) << line;
  }
  const auto small = frame_lines(scene, {40, 14, true});
  EXPECT_THAT(small, testing::Contains(HasSubstr("123")));
  EXPECT_EQ(small.back(), "and 17 more waiting");
}

TEST(TopFrame, ALoadThatIsNotKnownIsABlankAndNoLoadIsALine) {
  cli::LoadTrail trail;
  const auto minute = [](int count) { return midnight + std::chrono::minutes(count); };
  trail.add({minute(1), minute(2)}, 100);
  trail.add({minute(2), minute(3)}, std::nullopt);
  trail.add({minute(3), minute(4)}, 0);
  trail.add({minute(4), minute(5)}, 45);
  EXPECT_EQ(trail.draw(minute(5), 5, true), " █ ▁▄");
  EXPECT_EQ(trail.draw(minute(7), 5, false), " _-  ");
}

}  // namespace
}  // namespace gpuq::test
