// What is decided on a node without any I/O.

#include "backend/slurm/stream_options.h"
#include "launch/slurm_span.h"
#include "machine/description.h"
#include "node/card_check.h"
#include "node/inquiry.h"
#include "node/slurm_payload.h"
#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

node::SlurmJob job_with(os::Environment variables) {
  variables.insert({{"SLURM_JOB_ID", "7"}, {"SLURMD_NODENAME", "n2"}, {"SLURM_JOB_NODELIST", "n2"}});
  return node::read_slurm_job(variables);
}

// As its driver shows it behind a fence.
Machine demo_cut_to(const std::vector<int>& kept) {
  const auto whole = read_description("demo");
  Machine machine{.cores = whole.cores};
  for (const int card : kept) {
    auto& gpu = machine.gpus.emplace_back(whole.gpus[card]);
    gpu.index = gpu.cuda_index = static_cast<int>(machine.gpus.size()) - 1;
    auto& links = machine.links.emplace_back();
    for (const int other : kept) links.push_back(whole.links[card][other]);
  }
  return machine;
}

TEST(NodeRules, SlurmsAnswersAreReadAndAbsurdNumbersPassedOver) {
  const auto standing = node::standing_in("8|PENDING|0|5:00|None|\n7|RUNNING|2|1-00:01:41|None|\n", JobId{7});
  EXPECT_TRUE(standing.value().running);
  EXPECT_EQ(standing.value().restarts, 2);
  EXPECT_EQ(standing.value().time_left, Seconds(86'501));
  EXPECT_EQ(node::kill_wait_in("KillOnBadExit = 0\nKillWait      = 45 sec\n"), Seconds(45));

  const auto absurd = node::standing_in("7|RUNNING|-1|1:9223372036854775807|None|", JobId{7}).value();
  EXPECT_EQ(absurd.restarts, 0);
  EXPECT_EQ(absurd.time_left, Seconds(60));
  EXPECT_EQ(node::kill_wait_in("KillWait = 9223372036854775807 sec"), Seconds(30));
}

TEST(NodeRules, MemoryCannotOverflow) {
  EXPECT_EQ(job_with({{"SLURM_MEM_PER_NODE", "9223372036854775807"}}).memory, 0);
  EXPECT_EQ(job_with({{"SLURM_MEM_PER_CPU", "2000000000"}, {"SLURM_CPUS_ON_NODE", "2000000000"}}).memory,
            mebibyte * INT32_MAX);
}

TEST(NodeRules, CardsAreKnownWithAndWithoutAFence) {
  struct Case {
    std::string numbers, visible;
    std::vector<int> shown;
    std::string devices, account, warning;
  };
  for (const auto& [numbers, visible, shown, devices, account, warning] : std::vector<Case>{
           {"2,3",
            "2,3",
            {0, 1, 2, 3},
            "2 3",
            "linked by P2P; only CUDA_VISIBLE_DEVICES keeps it off the other 2",
            ""},
           {"2,3",
            "0,1",
            {2, 3},
            "0 1",
            "GPUs 2,3 of n2 (Tesla K20m), linked by P2P; it can see no other",
            ""},
           {"2,3", "", {2, 3}, "0 1", "linked by P2P", ""},
           {"3", "", {0, 1, 2, 3}, "3", "GPU 3 of n2 (Tesla K20m);", ""},
           {"1,2", "1,2", {0, 1, 2, 3}, "1 2", "not linked", "The node has linked ones"},
           {"1,2", "0,1", {1, 2}, "0 1", "not linked", "GPUs 1,2 of n2 have no peer-to-peer link"},
           {"0,1,2", "0,1,2", {0, 1, 2, 3}, "0 1 2", "not linked", ""},  // No three are.
           {"2,3", "2,3", {0, 1}, "2 3", "", "it has 2 GPUs, and CUDA_VISIBLE_DEVICES is 2,3"},
           {"", "1", {0, 1}, "", "", "Slurm named no GPU of n2"},
       }) {
    SCOPED_TRACE(fmt::format("{} as {}", numbers, visible));
    const auto check =
        node::check_cards(job_with({{"SLURM_JOB_GPUS", numbers}, {"CUDA_VISIBLE_DEVICES", visible}}),
                          {.gpus = 2}, demo_cut_to(shown));
    EXPECT_EQ(shell_join(check.devices), devices);
    EXPECT_THAT(check.account, HasSubstr(account));
    EXPECT_EQ(check.account.empty(), account.empty());
    ASSERT_EQ(check.warnings.size(), warning.empty() ? 0 : 1);
    for (const auto& text : check.warnings) EXPECT_THAT(text, HasSubstr(warning));
  }
}

TEST(NodeRules, LsfIsToldOfEveryHostAndSlurmsOwnVariablesWin) {
  const auto job = job_with({{"SLURM_JOB_NODELIST", "n[2-4]"}, {"SLURM_TASKS_PER_NODE", "2(x2),1"}});
  Payload payload{
      .environment = {{"MINE", "1"}, {"SLURM_MPI_TYPE", "pmi2"}, {"SLURM_NTASKS", "stale"}},
      .variables = {{"LSB_HOSTS", "{host}"}, {"LSB_MCPU_HOSTS", "{host} 5"}, {"SLURM_JOB_ID", "{id}"}}};
  node::fit_to_slurm(payload, job, {{"MINE", "2"}, {"SECRET", "x"}, {"SITES", "y"}, {"SLURM_JOB_ID", "7"}},
                     {"SECRET"});
  EXPECT_EQ(
      payload.environment,
      (os::Environment{{"MINE", "1"}, {"SITES", "y"}, {"SLURM_JOB_ID", "7"}, {"SLURM_MPI_TYPE", "pmi2"}}));
  EXPECT_EQ(payload.variables, (os::Environment{{"GPUQ_HOSTS", "n2,n3,n4"},
                                                {"LSB_DJOB_NUMPROC", "5"},
                                                {"LSB_MAX_NUM_PROCESSORS", "5"},
                                                {"LSB_HOSTS", "n2 n2 n3 n3 n4"},
                                                {"LSB_MCPU_HOSTS", "n2 2 n3 2 n4 1"}}));
  EXPECT_EQ(payload.files["hosts"], "n2\nn2\nn3\nn3\nn4\n");
}

TEST(NodeRules, SrunGetsTheWireUpAndLayoutThatTheRanksNeed) {
  const auto* const listing = "MPI plugin types are...\n\tpmix\n\tnone\n\tpmi2\n";
  EXPECT_EQ(launch::wire_up_for(md::Mpi::OpenMpi, listing), "pmix");
  EXPECT_EQ(launch::wire_up_for(md::Mpi::Mvapich, listing), "pmi2");
  EXPECT_EQ(launch::wire_up_for(md::Mpi::Unknown, listing), "");
  EXPECT_EQ(launch::wire_up_for(md::Mpi::OpenMpi, "srun: none\nsrun: pmi2\n"), std::nullopt);

  const launch::SlurmSpan span{.hosts = {"a", "b"}, .cpus = {8, 4}, .tasks = {7, 4}};
  const auto layout = [&](int ranks) { return shell_join(launch::layout_options(span, ranks)); };
  EXPECT_EQ(layout(4), "--nodes=2 --ntasks=4 --ntasks-per-node=2 --cpus-per-task=2");
  EXPECT_EQ(layout(11), "--nodes=2 --ntasks=11 --cpus-per-task=1");
  EXPECT_EQ(layout(10), "--nodes=2 --ntasks=10 --ntasks-per-node=5 --overcommit");
}

TEST(NodeRules, SlurmIsGivenOnlyFilesThatItCanOpen) {
  const TempFolder folder;
  const auto errors_for = [&](const std::string& pattern) {
    return cluster::stream_options({.spec = {.folder = folder.path(), .output = {pattern}}}, "/spare").back();
  };
  EXPECT_EQ(errors_for("100%.{id}"), "--error=" + (folder / "100%%.%j").native());
  for (const char* pattern : {"absent/out", "{id}/out", "out.{queue}", "a\\b", "/dev/null"})
    EXPECT_EQ(errors_for(pattern), "--error=/spare/slurm-%j.out") << pattern;
}

}  // namespace
}  // namespace gpuq::test
