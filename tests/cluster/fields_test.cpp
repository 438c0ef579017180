#include "backend/slurm/fields.h"

#include <fmt/format.h>

#include "backend/slurm/commands.h"
#include "backend/slurm/job_folder.h"
#include "backend/slurm/sinfo.h"
#include "backend/slurm/wait_reasons.h"
#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

TEST(SlurmFields, GpusAreReadAsEachReleaseWritesThem) {
  for (const auto& [text, meaning] : std::vector<std::pair<std::string, std::string>>{
           {"gpu:4", "4  []"},
           {"gpu", "1  []"},
           {"gres:gpu:k20m", "1 k20m []"},
           {"gres/gpu:a100:2", "2 a100 []"},
           {"gres/gpu:a100=2", "2 a100 []"},
           {"gpu:2080:4(S:0-1),mps:400", "4 2080 [0,1]"},
           {"gpu:a:2(IDX:0,2),gpu:b:0(IDX:N/A)", "2 a [0,2]0 b []"},
           {"gpu:(null):1(IDX:3)", "1  [3]"},
           {"gpu:v100:no_consume:2", "2 v100 []"},
           {"gpumem:16G,shard:8", ""},
           {"(null)", ""},
           {"N/A", ""}}) {
    std::string read;
    for (const auto& gpus : cluster::gpus_in(text))
      read += fmt::format("{} {} [{}]", gpus.count, gpus.type, fmt::join(gpus.numbers, ","));
    EXPECT_EQ(read, meaning) << text;
  }
}

TEST(SlurmFields, ATagSurvivesAUsersCommentAndCannotNameAnotherFolder) {
  const auto tag = cluster::tag_in(cluster::comment_with({"0af3", "gpu"}, "gpuq:ffff:x and more")).value();
  EXPECT_EQ(tag.request + ' ' + tag.queue, "0af3 gpu");
  EXPECT_EQ(cluster::tag_in("gpuq:0af3").value().queue, "");
  for (const auto* comment : {"gpuq:../../x", "gpuq:", "(null)"}) EXPECT_FALSE(cluster::tag_in(comment));
}

TEST(SlurmFields, ALimitOnOneJobIsToldFromOneThatWaitingWillLift) {
  JobRecord job;
  cluster::set_wait_reason(job, "AssocMaxWallDurationPerJobLimit", std::nullopt, "");
  EXPECT_THAT(job.wait_reason->explanation, HasSubstr("will not start"));
  cluster::set_wait_reason(job, "AssocGrpGRES", std::nullopt, "");
  EXPECT_THAT(job.wait_reason->explanation, HasSubstr("has all that the site allows"));
}

TEST(SlurmFields, ATableKeepsAnyTextAndPassesOverAWrappersBanner) {
  const cluster::Table table;
  const auto text = fmt::format("Welcome\n1{0}a|b\n2\x1f{0}\n2{0}{0}\n", table.mark());
  EXPECT_THAT(table.cells(text, 2), ElementsAre("1", "a|b\n2\x1f", "2", ""));
  EXPECT_THAT([&] { table.cells(text, 3); }, fails_with("lacks some fields"));
}

TEST(SlurmFields, AJobsFileOfAnotherShapeIsDamaged) {
  const TempFolder folder;
  folder.write("job", R"({"format":1,"array":{"tasks":{}}})");
  EXPECT_FALSE(cluster::JobFolder(folder.path()).submitted());
}

TEST(SlurmFields, FiguresPastAllReasonArePassedOver) {
  EXPECT_EQ(cluster::time_in("10100646332"), Time(Seconds(10'100'646'332)));
  EXPECT_EQ(cluster::time_in("9223372036854775807"), std::nullopt);
  JobRecord job;
  cluster::set_start(job, Time(), ",");
  EXPECT_FALSE(job.started);

  const cluster::Table table;
  const auto row =
      split("n1|idle|none|1|1|1|9223372036854775807|0|0|0/1|0|a|gpu:a:999999,gpu:b:2||q|1|up|1|", '|');
  const auto node = cluster::read_sinfo(fmt::to_string(fmt::join(row, table.mark())), table).nodes.at(0);
  EXPECT_EQ(node.memory, 0);
  EXPECT_EQ(node.gpus.size(), 2);
}

}  // namespace
}  // namespace gpuq::test
