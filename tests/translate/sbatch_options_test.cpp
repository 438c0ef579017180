#include "backend/slurm/sbatch_options.h"

#include <fmt/format.h>

#include "dialect/lsf/cluster_request.h"
#include "dialect/translate.h"
#include "support/expect.h"
#include "syntax/slurm_options.h"

namespace gpuq::test {
namespace {

using testing::Contains;

// Three nodes like the demo machine, and one without cards in a partition of its own.
ClusterUse small_cluster(const std::vector<int>& sockets_with_cards = {0, 1}) {
  ClusterUse cluster;
  for (const auto* name : {"n1", "n2", "n3", "c1"}) {
    NodeUse node;
    node.name = name;
    node.queues = {name[0] == 'n' ? "main" : "short"};
    node.sockets = node.threads_per_core = 2;
    node.cores_per_socket = 8;
    node.memory = 128 * gibibyte;
    if (name[0] == 'n') node.gpus.assign(4, {.type = "v100", .sockets = sockets_with_cards});
    if (node.name == "n3") node.features = {"IB", "gpu32gb"};
    cluster.nodes.push_back(node);
  }
  cluster.queues = {{{.name = "main", .is_default = true}},
                    {{.name = "short", .time_limit = std::chrono::hours(8)}}};
  return cluster;
}

struct Mapped {
  std::string options;  // Less the name and the folder, with blanks between.
  std::string notices;
};

Mapped mapped(const std::string& lines, const ClusterUse& cluster = small_cluster(),
              const JobOptions& overrides = {}, const SlurmSettings& settings = {}) {
  const auto draft = translate_script({.script = make_script("job.sh", "#!/bin/sh\n" + lines + "\n"),
                                       .overrides = overrides,
                                       .remarks = {.for_cluster = true}});
  EXPECT_EQ(draft.too_wide, "");
  auto [arguments, notices] = cluster::sbatch_options(draft.submission, cluster, settings);
  SlurmOptions options(arguments);
  options.remove({"job-name", "chdir", "no-requeue"});
  std::ranges::copy_if(draft.notices, std::back_inserter(notices),
                       [](const std::string& text) { return !text.starts_with("there is no -o"); });
  return {fmt::to_string(fmt::join(options.words(), " ")), fmt::to_string(fmt::join(notices, "\n"))};
}

const std::string one_socket = " --sockets-per-node=1 --gpus-per-socket=2 --gres-flags=enforce-binding";

TEST(SbatchOptions, SayWhatEachDialectAsksFor) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"#GPUQ --gpus 1", "--nodes=1 --gres=gpu:1"},
      {"#GPUQ --gpus 2", "--nodes=1 --mincpus=4 --gres=gpu:2" + one_socket},
      {"#GPUQ --gpus 2 --links any -c 6 -m 1500M -t 90s",
       "--nodes=1 --ntasks=1 --cpus-per-task=6 --gres=gpu:2 --mem=1500M --time=00:02:00"},
      {"#GPUQ --gpus 4 --nodes 2 --time 14d", "--nodes=2 --mincpus=8 --gres=gpu:4 --time=14-00:00:00"},
      {"#GPUQ --array 0-8:2%3 --after 7,9_[1-2] --hold",
       "--nodes=1 --array=0-8:2%3 --dependency=afterok:7,afterok:9_1,afterok:9_2 --hold"},
      {"#GPUQ --gpus 1 --slurm=--qos=long --slurm –gres=nvme:1", "--nodes=1 --qos=long --gres=nvme:1,gpu:1"},
      {"#BSUB -n 2 -R rusage[gpu=1:mem=7000] -W 2:00",
       "--nodes=1 --ntasks=2 --gres=gpu:2 --mem=7000M --time=02:00:00" + one_socket},
      {"#BSUB -n 6 -R 'span[ptile=2] rusage[gpu=1]'",
       "--nodes=3 --ntasks=6 --ntasks-per-node=2 --gres=gpu:2" + one_socket},
      {"#BSUB -n 2 -R affinity[core(4)] -M 4GB -x",
       "--nodes=1 --ntasks=2 --cpus-per-task=4 --threads-per-core=1 --mem=4G --exclusive"},
      {"#BSUB -sp 40", "--nodes=1 --ntasks=1 --nice=10"},
      {"#SBATCH -N 2-9 -n 90", "--nodes=2-9 --ntasks=90"},
      {"#BSUB -m n2", "--nodes=1 --ntasks=1 --nodelist=n2"},
      {"#BSUB -m 'n1.lab.org N3'", "--nodes=1 --ntasks=1 --exclude=n2"},
      {"#BSUB -R \"select[ib && (gpu32gb || x) && hname!='n1' && type==any]\"",
       "--nodes=1 --ntasks=1 --constraint=IB&gpu32gb --exclude=n1"},
      {"#BSUB -P chem -U course -slurm --qos=long -r",
       "--nodes=1 --ntasks=1 --requeue --account=chem --reservation=course --qos=long"},
      {"#BSUB -J a[1-3] -B -N -u ann@example.org -wa USR1 -wt 5 -ti",
       "--nodes=1 --ntasks=1 --signal=B:10@300 --array=1-3 --kill-on-invalid-dep=yes "
       "--mail-type=BEGIN,END,FAIL,ARRAY_TASKS --mail-user=ann@example.org"},
      {"#SBATCH -n 8 --mem-per-cpu=1G -A chem -C ib --tmp=5G",
       "--ntasks=8 --mem-per-cpu=1G --account=chem --constraint=ib --tmp=5G"},
      {"#SBATCH -N 1–2 --gres=gpu:V100:1,nvme:1 --segment 2",
       "--segment=2 --nodes=1-2 --gres=nvme:1,gpu:v100:1"},
      {"#SBATCH -n 2 --gpus-per-task=1", "--nodes=1 --ntasks=2 --gpus-per-task=1 --gres=gpu:2" + one_socket},
      {"#SBATCH -w n[1-2] --container=x --mail-type=begin\n#SBATCH --mail-type=time_limit_50",
       "--nodes=2 --nodelist=n[1-2] --container=x --mail-type=begin,time_limit_50"},
  };
  for (const auto& [lines, options] : cases) {
    const auto result = mapped(lines);
    EXPECT_EQ(result.options, options) << lines;
    EXPECT_EQ(result.notices, "") << lines;
  }
}

TEST(SbatchOptions, LaterSourcesDisplaceEarlierOnes) {
  EXPECT_EQ(mapped("#SBATCH -N2 --gpus=4 -c 8 --mem-per-gpu=4G -q long", small_cluster(),
                   {.gpus = 1, .cpus = 2, .memory = gibibyte, .nodes = 1})
                .options,
            "--nodes=1 --ntasks=1 --cpus-per-task=2 --gres=gpu:1 --mem=1G --qos=long");
  SlurmSettings settings;
  settings.queues = {{"normal", "main"}, {"night", "main"}};
  settings.options = {"--qos=low", "--account=lab", "--mem-per-cpu=1G", "--partition=short"};
  EXPECT_EQ(mapped("#BSUB -q 'normal night' -M 2GB -slurm --qos=high", small_cluster(), {}, settings).options,
            "--account=lab --partition=main --nodes=1 --ntasks=1 --mem=2G --qos=high");
  settings.options = {"--wrap=true"};
  EXPECT_THAT([&] { mapped("#GPUQ -c 1", small_cluster(), {}, settings); },
              fails_with("[slurm]", "--wrap cannot be passed"));
}

TEST(SbatchOptions, OnlyReplicasAndJobsWithoutCardsSpanNodesUnasked) {
  const auto replicas =
      mapped("#BSUB -n 8 -R rusage[gpu=1:mem=8000]\ngmx_mpi mdrun -multidir r? -replex 500");
  EXPECT_EQ(replicas.options, "--nodes=2 --ntasks=8 --ntasks-per-node=4 --gres=gpu:4 --mem=4000M");
  EXPECT_THAT(replicas.notices, HasSubstr("spans 2"));
  EXPECT_THAT(mapped("#GPUQ --gpus 9\npmemd.cuda.MPI -ng 9 -groupfile g").options,
              HasSubstr("--nodes=3 --mincpus=6 --gres=gpu:3"));
  EXPECT_THAT(mapped("#BSUB -n 4 -R rusage[gpu=1]\ngmx_mpi mdrun -multidir r?").options,
              HasSubstr("--nodes=1"));
  EXPECT_EQ(mapped("#BSUB -n 65").options, "--nodes=3 --ntasks=65 --ntasks-per-node=22");
  for (const std::string lines : {"#BSUB -n 8 -R rusage[gpu=1]\ngmx_mpi mdrun # -multidir",
                                  "#SBATCH -n 8 --gpus-per-task=1\ngmx_mpi mdrun",
                                  "#BSUB -n 8 -R 'rusage[gpu=1] span[hosts=1]'\ngmx_mpi mdrun -multidir r?"})
    EXPECT_THAT([&] { mapped(lines); }, fails_with("8 GPUs on one node", "is 4")) << lines;
}

TEST(SbatchOptions, SayWhyLinkedCardsCannotBeAskedFor) {
  const std::vector<std::tuple<std::string, std::vector<int>, std::string>> cases{
      {"#GPUQ --gpus 2", {}, "gres.conf gives no Cores"},
      {"#GPUQ --gpus 2", {0}, "all on one socket"},
      {"#GPUQ --gpus 3", {0, 1}, "no socket has 3"},
      {"#GPUQ --gpus 2 --cpus 17", {0, 1}, "8 cores"},
      {"#SBATCH --gres=gpu:2 -c 9 --hint=nomultithread", {0, 1}, "8 cores"},
      {"#SBATCH --gres=gpu:2 --gres-flags=disable-binding", {0, 1}, "its own options"},
  };
  for (const auto& [lines, sockets, why] : cases) {
    const auto cluster = small_cluster(sockets);
    const auto result = mapped(lines, cluster);
    EXPECT_THAT(result.options, Not(HasSubstr("socket"))) << lines;
    EXPECT_THAT(result.notices, testing::AllOf(HasSubstr("not linked"), HasSubstr(why)));
    const auto insisting = lines + "\n#GPUQ --links p2p";
    EXPECT_THAT([&] { mapped(insisting, cluster); }, fails_with("cannot be asked for linked GPUs", why));
  }
}

TEST(SbatchOptions, NoticeWhatSlurmCannotDo) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"#BSUB -gpu num=1:gmodel=TeslaV100_SXM2_32GB", "taken as Slurm's v100"},
      {"#GPUQ --gpus 1 --gpu-memory 16G", "cannot choose cards by their memory"},
      {"#BSUB -R select[fast]", "no node has the feature fast"},
      {"#BSUB -R 'select[mem>100 || ib]'", "select[mem>100||ib] has no effect"},
      {"#BSUB -m 'n1 n9'", "no node named n9"},
      {"#BSUB -sp 90", "only lower"},
      {"#BSUB -R order[ut]", "no counterpart in Slurm"},
  };
  for (const auto& [lines, notice] : cases) EXPECT_THAT(mapped(lines).notices, HasSubstr(notice)) << lines;
}

TEST(SbatchOptions, TheQueueNamedLastIsThePartition) {
  const SlurmSettings settings{.queues = {{"quick", "short"}}};
  for (const char* line :
       {"#SBATCH -p main", "#BSUB -q main", "#GPUQ -q main", "#GPUQ --slurm=--partition=main"}) {
    EXPECT_THAT(mapped(line).options, HasSubstr("--partition=main")) << line;
    EXPECT_THAT(mapped(line, small_cluster(), {.queue = "quick"}, settings).options,
                HasSubstr("--partition=short"))
        << line;
    EXPECT_THAT(mapped(fmt::format("{}\n#GPUQ -q short", line)).options, HasSubstr("--partition=short"))
        << line;
  }
}

TEST(SbatchOptions, RefuseWithTheReason) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"#BSUB -q night", "no partition 'night', only main, short"},
      {"#BSUB -q short -W 9:00", "the partition short allows 8h"},
      {"#BSUB -q short -gpu num=1", "the most in the partition short is 0; it would fit the queue main"},
      {"#BSUB -gpu num=1:gmodel=v10", "has only v100"},
      {"#BSUB -n 33 -R span[hosts=1]", "33 CPUs on one node"},
      {"#SBATCH -n 64 --gres=gpu:2\ngmx_mpi mdrun -multidir r?", "64 CPUs on one node"},
      {"#GPUQ --memory 129G", "is 128G"},
      {"#BSUB -nnodes 4", "4 nodes, but the partition main has 3"},
      {"#BSUB -m n9", "no node named n9"},
      {"#BSUB -m ./hosts", "cannot be the name of a host"},
      {"#BSUB -m n[1-2]", "cannot be the name of a host"},
      {"#BSUB -N -u -oQ", "not a mail address"},
      {"#BSUB -wa USR1 -wt 20:00", "warns of a time limit at most"},
      {"#BSUB -slurm qos", "as one word"},
      {"#BSUB -slurm -q", "as one word"},
      {"#GPUQ --slurm=--account", "--account=VALUE"},
      {"#BSUB -slurm --qo", "needs a value"},
      {"#GPUQ --slurm=--out=x", "--out cannot be passed"},
      {"#GPUQ --slurm=--gpus=2", "use its own option"},
      {"#GPUQ --slurm=--gres=nvme:1,gpu:2", "use its own option"},
      {"#SBATCH -M other", "one cluster"},
      {"#SBATCH --uid=7", "runs as the user"},
  };
  for (const auto& refusal : cases)
    EXPECT_THAT([&] { mapped(refusal.first); }, fails_with(refusal.second)) << refusal.first;
}

TEST(SbatchOptions, NamesAndFoldersAreOneWordEach) {
  Submission submission;
  submission.spec.name = "a b\n#SBATCH --uid=0 $(x)";
  submission.spec.folder = "/tmp/--wrap x";
  const auto arguments = cluster::sbatch_options(submission, small_cluster(), {}).arguments;
  EXPECT_THAT(arguments,
              ElementsAre("--job-name=a b\\x0a#SBATCH --uid=0 $(x)", "--chdir=/tmp/--wrap x", "--nodes=1"));
}

TEST(SbatchOptions, FileNamesKeepTheirPercentSigns) {
  EXPECT_EQ(cluster::file_argument("50%j{{a}}.{array_id}_{task}", true), "50%%j{a}.%A_%a");
  EXPECT_EQ(cluster::file_argument("{array_id}_{task}", false), "%j_0");
  EXPECT_EQ(cluster::file_argument("none", false), "./none");
  EXPECT_EQ(cluster::file_argument("a\\b", false), std::nullopt);
  EXPECT_EQ(cluster::file_argument("{queue}", false), std::nullopt);
}

std::string dependency_of(std::string_view expression) {
  return cluster::dependency_argument(
      lsf::by_numbers_alone(lsf::without_counts_of_all(lsf::read_prerequisite(expression))));
}

TEST(SbatchOptions, DependenciesGoAsFarAsSlurmCanSayThem) {
  const std::vector<std::pair<std::string, std::string>> said{
      {"7 && ended(8) && started(9)", "afterok:7,afterany:8,after:9"},
      {"exit(7) || done(8[2])", "afternotok:7?afterok:8_2"},
      {"done(7[*])", "aftercorr:7"},
      {"numdone(7,*) && numexit(8,>0) && exit(9,!=0)", "afterok:7,afternotok:8,afternotok:9"},
      {"exit(7[1-2])", "afternotok:7_1?afternotok:7_2"},
  };
  for (const auto& [expression, argument] : said) EXPECT_EQ(dependency_of(expression), argument);
  const std::vector<std::pair<std::string, std::string>> refused{
      {"(7 || 8) && 9", "a mixture"},      {"7[1-2] || 8", "a mixture"},
      {"!done(7)", "not to hold"},         {"exit(7,3)", "one exit code"},
      {"numdone(7,>2)", "some number of"}, {"ended(7[*])", "element by element"},
  };
  for (const auto& refusal : refused)
    EXPECT_THAT([&] { dependency_of(refusal.first); }, fails_with("Slurm cannot wait for", refusal.second));
}

TEST(SbatchOptions, OneMachineRefusesSeveralNodesAndNoticesOptionsForSlurm) {
  const auto draft =
      translate_script({.script = make_script("job.sh", "#GPUQ --nodes 2 --slurm=--qos=long\ntrue\n")});
  EXPECT_THAT(draft.too_wide, HasSubstr("2 nodes"));
  EXPECT_THAT(draft.notices, Contains(HasSubstr("options for Slurm have no effect")));
}

}  // namespace
}  // namespace gpuq::test
