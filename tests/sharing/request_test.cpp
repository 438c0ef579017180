// How a fraction of a card is written, and what becomes of it.

#include <string>
#include <vector>

#include "backend/slurm/fields.h"
#include "backend/slurm/sbatch_options.h"
#include "daemon/vetting.h"
#include "support/expect.h"
#include "support/queue_lab.h"
#include "syntax/card_share.h"
#include "syntax/slurm_options.h"

namespace gpuq::test {
namespace {

TEST(Fractions, ReadTheSameHoweverTheyAreWritten) {
  for (const auto* half : {"1/2", "2/4", " 1 / 2 ", "0.5", ".50", "50%", "50\u00a0%", "½", "1⁄2"})
    EXPECT_EQ(parse_gpu_amount(half), (GpuAmount{1, parts_of_a_card / 2})) << half;
  for (const auto* one : {"1", "1.0", "100%", "3/3"}) EXPECT_EQ(parse_gpu_amount(one), GpuAmount{1}) << one;
  EXPECT_EQ(parse_gpu_amount("0.0"), GpuAmount{});
}

TEST(Fractions, AsManyFitOnACardAsArithmeticSays) {
  const auto fitting = [](const std::string& text) {
    return parts_of_a_card / parse_gpu_amount(text).card_parts;
  };
  for (int count = 2; count <= most_sharers; ++count) EXPECT_EQ(fitting(fmt::format("1/{}", count)), count);
  EXPECT_EQ(fitting("0.33"), 3);
  EXPECT_EQ(fitting("0.333333333333333333333"), 3);
  EXPECT_EQ(fitting("0.34"), 2);
}

TEST(Fractions, ThatCannotBeHadAreRefusedWithTheCause) {
  EXPECT_THAT([] { parse_gpu_amount("1.5"); }, fails_with("only one can be shared; ask for 2"));
  EXPECT_THAT([] { parse_gpu_amount("1/101"); }, fails_with("less than 1/100"));
  for (const auto* text :
       {"", "1/0", "-1/2", "-0.5", "1/2/3", "1½", ".", "%", "0,5", "1e-1", "nan", "9999999999/2"})
    EXPECT_THAT([&] { parse_gpu_amount(text); }, fails_with("such as 1/3")) << text;
}

TEST(Fractions, PrintAsTheyWouldBeWritten) {
  for (const auto* text : {"1/3", "3/4", "1/16", "0.33", "0.01"})
    EXPECT_EQ(format_fraction(parse_gpu_amount(text).card_parts), text);
  EXPECT_EQ(share_text(std::int64_t{parts_of_a_card} / 3 * 5), "1 2/3 GPUs");
}

TEST(Fractions, GiveBackTheShardsThatTheyCameFrom) {
  for (int on_a_card = 1; on_a_card <= most_sharers; ++on_a_card) {
    for (int shards = 1; shards <= on_a_card; ++shards)
      ASSERT_EQ(shards_for_parts(parts_in_shards(shards, on_a_card), on_a_card), shards);
  }
}

TEST(Fractions, ThatNoCommandWouldSendAreRefusedByTheDaemon) {
  const auto fault_with = [](int gpus, int card_parts) {
    const Submission job{.spec = {.request = {.gpus = gpus, .card_parts = card_parts}},
                         .payload = {.arguments = {"true"}}};
    return daemon::fault_in({protocol::Submit{"id", job}}, {});
  };
  EXPECT_EQ(fault_with(1, parts_of_a_card / 3), "");
  for (const int parts : {-1, 1, parts_of_a_card + 1})
    EXPECT_THAT(fault_with(1, parts), HasSubstr("out of range"));
  for (const int gpus : {0, 2}) EXPECT_THAT(fault_with(gpus, parts_of_a_card / 3), HasSubstr("only one GPU"));
}

std::string share_in_script(const std::string& directives) {
  const QueueLab lab;
  lab.folder.write("job.sh", "#!/bin/sh\n" + directives + "\ntrue\n");
  return lab.json({"check", "job.sh"}, "/gpus") + " " + lab.json({"check", "job.sh"}, "/gpu_share");
}

TEST(FractionsInScripts, ComeFromGpuqLinesAndShardsButNeverFromLsfsDefaults) {
  EXPECT_EQ(share_in_script("#GPUQ –gpus ¼\r"), "1 0.25");
  EXPECT_EQ(share_in_script("#SBATCH --gres=gpu:2\n#GPUQ --gpus 1/4"), "1 0.25");
  EXPECT_EQ(share_in_script("#BSUB -gpu num=1\n#GPUQ --gpus 50%"), "1 0.5");
  EXPECT_EQ(share_in_script("#SBATCH --gres=shard:k20m:3"), "1 0.25");
  EXPECT_EQ(share_in_script("#SBATCH --gres=shard:3\n#GPUQ --gpus 2"), "2 null");
  EXPECT_EQ(share_in_script("#SBATCH --gres=shard:3\n#SBATCH --gpus=1"), "1 null");
  EXPECT_EQ(share_in_script("#BSUB -gpu \"num=1:mode=shared:j_exclusive=no\""), "1 null");
}

TEST(FractionsInScripts, AreRefusedBesideAWishForACardOfOnesOwn) {
  const QueueLab lab;
  for (const auto* wish : {"j_exclusive=YES", "mode=exclusive_process"}) {
    const auto run = lab.gpuq({"check", "-"}, fmt::format("#BSUB -gpu {}\n#GPUQ --gpus 1/2\ntrue\n", wish));
    EXPECT_EQ(run.status, 1) << wish;
    EXPECT_THAT(run.err, HasSubstr("but --gpus asks to share one"));
  }
}

cluster::SbatchOptions third_for_slurm(const std::vector<int>& shards_by_node) {
  ClusterUse cluster;
  for (const int shards : shards_by_node)
    cluster.nodes.push_back({.name = fmt::format("n{}", shards), .gpus = {{}}, .shards_per_gpu = shards});
  return cluster::sbatch_options({.spec = {.request = {.gpus = 1, .card_parts = parts_of_a_card / 3}}},
                                 cluster, {});
}

TEST(FractionsForSlurm, AreShardsWhereItHasThemAndOtherwiseAWholeCardWithANotice) {
  const auto expect = [](const std::vector<int>& nodes, const char* gres, const auto& notices) {
    const auto options = third_for_slurm(nodes);
    EXPECT_EQ(SlurmOptions(options.arguments).value("gres"), gres);
    EXPECT_THAT(options.notices, notices);
  };
  expect({0, 6}, "shard:2", IsEmpty());
  expect({4, 8}, "shard:3", ElementsAre("1/3 of a GPU is rounded up to 3 of a card's 8 shards"));
  expect({0}, "gpu:1", ElementsAre(HasSubstr("it gets a whole one")));
  expect({}, "gpu:1", ElementsAre(HasSubstr("--gres=shard:N")));
}

TEST(FractionsForSlurm, TheCardsThatItSharesAreReadInBothItsForms) {
  for (const auto* used :
       {"gpu:0(IDX:N/A),shard:k20m:2(IDX:0,2)", "shard:a:1(IDX:0),shard:b:0(IDX:N/A),shard:c:1(IDX:2)",
        "gpu:(null):0(IDX:N/A),shard:(null):5(4/8,0/8,1/8,0/8)",
        "gpu:1(IDX:1),mps:0(0/100,0/100),shard:5(4/8,-/8,1/8)",
        "gpu:a:0(IDX:N/A),gpu:b:0(IDX:N/A),shard:a:4(4/8,0/8),shard:b:1(1/8,0/8)"}) {
    std::vector<int> cards;
    for (const auto& kind : cluster::gpus_in(used, "shard"))
      cards.insert(cards.end(), kind.numbers.begin(), kind.numbers.end());
    EXPECT_THAT(cards, ElementsAre(0, 2)) << used;
  }
}

}  // namespace
}  // namespace gpuq::test
