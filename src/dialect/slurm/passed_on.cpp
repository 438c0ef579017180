#include "dialect/slurm/passed_on.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "dialect/counts.h"
#include "dialect/spreading.h"
#include "syntax/host_list.h"
#include "syntax/pasted.h"
#include "syntax/slurm_options.h"

namespace gpuq::slurm {
namespace {

constexpr auto read_by_gpuq =
    std::to_array<std::string_view>({"array",        "begin",      "chdir",     "comment",
                                     "dependency",   "error",      "export",    "export-file",
                                     "get-user-env", "gid",        "help",      "hold",
                                     "ignore-pbs",   "input",      "job-name",  "kill-on-invalid-dep",
                                     "nice",         "no-requeue", "open-mode", "output",
                                     "parsable",     "partition",  "quiet",     "requeue",
                                     "signal",       "test-only",  "time",      "uid",
                                     "usage",        "verbose",    "version",   "wait",
                                     "wrap"});

// gpuq has nothing to learn from these, and would judge them as for one machine.
bool is_slurms_alone(const Argument& argument) {
  if (argument.option == "gres") return !SlurmOptions({"--gres=" + argument.value}).has_gres("gpu");
  return argument.option == "nodelist" || argument.option == "exclude";
}

}  // namespace

bool pass_on(const OptionRow& row, const Argument& argument, Job& job) {
  if (std::ranges::count(read_by_gpuq, row.name) > 0) return false;
  if (row.name == "cluster" || row.name == "clusters") parse_slurm_option("--clusters");
  Remarks unsaid;
  if (row.set != nullptr && !is_slurms_alone(argument))
    row.set(job, {argument.option, argument.value, unsaid});
  if (row.name == "nodelist" && !job.nodes) {
    if (const auto hosts = expand_hosts(argument.value); !hosts.empty())
      job.nodes = static_cast<int>(hosts.size());
  }

  SlurmOptions passed(job.passed_on);
  auto value = printable(plain_punctuation(argument.value));
  // Over a range of nodes, the job's size on each is the least that Slurm could make it.
  if (row.name == "nodes") job.nodes = parse_count(value.substr(value.find('-') + 1), 1);
  // Unlike other options, these add up.
  if (const auto earlier = passed.value("mail-type"); earlier && row.name == "mail-type")
    value.insert(0, *earlier + ',');
  if (row.name == "mail-type") std::erase(value, ' ');
  if (row.name == "gres") passed.remove({"gres"});
  if (row.name == "gres" && job.gpus_by_gres && SlurmOptions({"--gres=" + value}).has_gres("shard"))
    job.gpus.reset();
  if (value.empty() && !row.value.empty() && !row.value.starts_with('['))
    passed.remove({row.name});
  else
    passed.set(row.name, value);
  job.passed_on = passed.words();
  return true;
}

Words pass_on_unknown_options(const Words& words, Job& job) {
  const auto is_unknown = [](std::string_view word) {
    if (!word.starts_with("--") || word.starts_with("--workdir")) return false;
    return std::ranges::none_of(option_table(), [&](const OptionRow& row) {
      return row.name.starts_with(name_of_slurm_option(word));
    });
  };
  Words known;
  for (std::size_t at = 0; at < words.size(); ++at) {
    auto word = words[at];
    if (!is_unknown(word)) {
      known.push_back(word);
      continue;
    }
    if (word.find('=') == std::string::npos && at + 1 < words.size() && !words[at + 1].starts_with('-'))
      word += '=' + words[++at];
    job.passed_on.push_back(parse_slurm_option(word));
  }
  return known;
}

void set_cluster_request(const Job& job, const Shape& shape, const JobOptions& overrides, Draft& draft) {
  auto& cluster = draft.submission.spec.cluster;
  SlurmOptions passed(job.passed_on);
  // GPUs for each node are said again, under the cluster's own name for their type.
  const bool is_plain_gres = job.gpus_by_gres && !passed.has(slurm_option::gpus) && !job.tasks_per_gpu;
  if (overrides.gpus || overrides.gpu_type || is_plain_gres) passed.remove_gpus();
  if (overrides.gpus || overrides.gpu_type) passed.remove({"ntasks-per-gpu"});
  if (overrides.gpus) passed.remove_gres("shard");
  if (overrides.memory) passed.remove(slurm_option::memory);
  if (overrides.nodes) passed.remove({"nodes"});
  if (overrides.cpus) {
    passed.remove(slurm_option::tasks_and_cpus);
    cluster.tasks = times(shape.nodes, shape.tasks.value_or(1));
  }
  const auto range = passed.value("nodes").value_or(std::to_string(shape.nodes));
  cluster.nodes = std::min(shape.nodes, parse_count(range.substr(0, range.find('-')), 1));
  const bool counts_by_node =
      job.nodes || job.tasks_per_node || (job.gpus && job.gpus->per != Per::Job && shape.gpus > 0);
  cluster.may_spread = !counts_by_node && may_spread(draft.submission, shape.tasks.value_or(1));
  cluster.one_thread_per_core = std::exchange(draft.threads_per_core, std::nullopt) == 1;
  passed.set_all(cluster.slurm_options);
  cluster.slurm_options = passed.words();
  draft.memory_per_cpu.reset();
}

}  // namespace gpuq::slurm
