#include "dialect/slurm/option_table.h"

#include <array>

#include "syntax/amounts.h"
#include "syntax/pasted.h"

namespace gpuq::slurm {
namespace {

[[noreturn]] void refuse_value(const Argument& argument, std::string_view form) {
  throw SyntaxError(
      fmt::format("Invalid --{} specification: '{}' is not {}", argument.option, argument.value, form));
}

int count_in(const Argument& argument) {
  const auto count = to_integer(argument.value);
  if (!count || *count < 1 || *count > max_count) {
    fail("Invalid numeric value \"{}\" for --{}.", argument.value, argument.option);
  }
  return static_cast<int>(*count);
}

SlurmGpus gpus_in(const Argument& argument, const std::optional<SlurmGpus>& gpus) {
  if (gpus) return *gpus;
  fail(
      "Invalid generic resource (gres) specification: '{0}' is not one kind of GPU; write --{1}={2}2 or "
      "--{1}={2}TYPE:2",
      argument.value, argument.option, argument.option == "gres" ? "gpu:" : "");
}

template <auto Member>
void set_text(Job& job, const Argument& argument) {
  if (argument.value.empty()) throw SyntaxError(fmt::format("--{} needs a value", argument.option));
  job.*Member = argument.value;
}

template <auto Member>
void set_count(Job& job, const Argument& argument) {
  job.*Member = count_in(argument);
}

template <auto Member>
void set_flag(Job& job, const Argument& /*argument*/) {
  job.*Member = true;
}

void set_nothing(Job& /*job*/, const Argument& /*argument*/) {}

template <Per Unit>
void set_cpus(Job& job, const Argument& argument) {
  job.cpus = {count_in(argument), Unit};
}

template <Per Unit>
void set_gpus(Job& job, const Argument& argument) {
  job.gpus = {gpus_in(argument, read_slurm_gpus(argument.value)), Unit};
}

void set_gpus_per_task(Job& job, const Argument& argument) {
  job.gpus_per_task = gpus_in(argument, read_slurm_gpus(argument.value));
}

void set_gres(Job& job, const Argument& argument) {
  job.gpus = {gpus_in(argument, read_slurm_gres(argument.value)), Per::Node};
}

template <Per Unit>
void set_memory(Job& job, const Argument& argument) {
  const auto size = read_slurm_size(argument.value);
  if (!size) refuse_value(argument, "a whole number with K, M, G or T, such as 1500M");
  if (job.memory && job.memory->per != Unit)
    fail("--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.");
  job.memory = {*size, Unit};
}

// MIN or MIN-MAX. One machine can only ever give the least.
void set_nodes(Job& job, const Argument& argument) {
  const auto range = plain_punctuation(argument.value);
  const auto dash = range.find('-', 1);
  job.nodes = count_in({argument.option, range.substr(0, dash)});
  if (dash != std::string::npos && count_in({argument.option, range.substr(dash + 1)}) < job.nodes) {
    refuse_value(argument, "a rising range, such as 1-4");
  }
}

void set_time(Job& job, const Argument& argument) {
  job.time = read_slurm_time(argument.value);
  if (!job.time) refuse_value(argument, "MINUTES, H:M:S or D-H:M:S");
}

void set_open_mode(Job& job, const Argument& argument) {
  const auto mode = lower_case(argument.value);
  job.append = mode.starts_with('a');
  if (!job.append && !mode.starts_with('t')) refuse_value(argument, "append or truncate");
}

using enum Support;

constexpr auto option_rows = std::to_array<OptionRow>({
    {"account", 'A', "NAME", Works, "any name is accepted", set_text<&Job::account>},
    {"acctg-freq", 0, "X", Noticed, reason::accounting},
    {"array", 'a', "X", Refused, reason::arrays},
    {"batch", 0, "X", Noticed, reason::one_machine},
    {"bb", 0, "X", Refused, "gpuq has no burst buffers; copy the files in the script"},
    {"bbf", 0, "X", Refused, "gpuq has no burst buffers; copy the files in the script"},
    {"begin", 'b', "X", Refused, reason::begin},
    {"chdir", 'D', "FOLDER", Works, "where the job runs", set_text<&Job::folder>},
    {"cluster", 0, "X", Noticed, reason::one_machine},
    {"cluster-constraint", 0, "X", Noticed, reason::one_machine},
    {"clusters", 'M', "X", Noticed, reason::one_machine},
    {"comment", 0, "X", Noticed, "gpuq keeps no comments"},
    {"constraint", 'C', "X", Noticed, "gpuq knows no features; name a GPU with --gres=gpu:TYPE:N"},
    {"container", 0, "X", Refused, "gpuq starts no containers; start it in the script"},
    {"contiguous", 0, "", Noticed, reason::one_machine},
    {"core-spec", 'S', "X", Noticed, reason::binding},
    {"cores-per-socket", 0, "N", Works, "cores on each socket", set_count<&Job::cores_per_socket>},
    {"cpu-freq", 0, "X", Noticed, "gpuq leaves clock speeds alone"},
    {"cpus-per-gpu", 0, "N", Works, "CPUs for each GPU", set_cpus<Per::Gpu>},
    {"cpus-per-task", 'c', "N", Works, "CPUs for each task", set_cpus<Per::Task>},
    {"deadline", 0, "X", Refused, "gpuq has no deadlines; use --time"},
    {"delay-boot", 0, "X", Noticed, reason::site},
    {"dependency", 'd', "X", Refused, reason::dependencies},
    {"distribution", 'm', "X", Noticed, reason::binding},
    {"error", 'e', "FILE", Works, "file for errors (default: with the output)", set_text<&Job::errors>},
    {"exclude", 'x', "X", Noticed, reason::one_machine},
    {"exclusive", 0, "[=X]", Noticed, reason::exclusive},
    {"export", 0, "LIST", Works, "ALL, NONE, NAME or NAME=VALUE, with commas between",
     set_text<&Job::exports>},
    {"export-file", 0, "X", Refused, "use --export"},
    {"extra-node-info", 'B', "X", Noticed, reason::binding},
    {"get-user-env", 0, "[=X]", Noticed, reason::environment},
    {"gid", 0, "X", Refused, "a job runs as the user who submits it"},
    {"gpu-bind", 0, "X", Noticed, "every task sees all of the job's GPUs"},
    {"gpu-freq", 0, "X", Noticed, "gpuq leaves clock speeds alone"},
    {"gpus", 'G', "[TYPE:]N", Works, "GPUs for the job", set_gpus<Per::Job>},
    {"gpus-per-node", 0, "[TYPE:]N", Works, "GPUs on each node", set_gpus<Per::Node>},
    {"gpus-per-socket", 0, "X", Refused, "use --gres=gpu:N; gpuq picks well-linked cards itself"},
    {"gpus-per-task", 0, "[TYPE:]N", Works, "GPUs for each task", set_gpus_per_task},
    {"gres", 0, "gpu[:TYPE][:N]", Works, "GPUs on each node", set_gres},
    {"gres-flags", 0, "X", Noticed, reason::binding},
    {"help", 'h', "", Works, "show this help", set_flag<&Job::help>},
    {"hint", 0, "X", Noticed, reason::binding},
    {"hold", 'H', "", Works, "do not start until released", set_flag<&Job::hold>},
    {"ignore-pbs", 0, "", Noticed, "gpuq's sbatch never reads #PBS or #BSUB lines"},
    {"input", 'i', "X", Refused, reason::input},
    {"job-name", 'J', "NAME", Works, "the job's name", set_text<&Job::name>},
    {"kill-on-invalid-dep", 0, "X", Noticed, "gpuq has no job dependencies"},
    {"licenses", 'L', "X", Noticed, "gpuq counts no licences"},
    {"mail-type", 0, "X", Noticed, reason::mail},
    {"mail-user", 0, "X", Noticed, reason::mail},
    {"mcs-label", 0, "X", Noticed, reason::site},
    {"mem", 0, "SIZE", Works, "memory to reserve, and the job's limit", set_memory<Per::Node>},
    {"mem-bind", 0, "X", Noticed, reason::binding},
    {"mem-per-cpu", 0, "SIZE", Works, "memory for each CPU", set_memory<Per::Cpu>},
    {"mem-per-gpu", 0, "SIZE", Works, "memory for each GPU", set_memory<Per::Gpu>},
    {"mincpus", 0, "X", Refused, "use --cpus-per-task"},
    {"network", 0, "X", Noticed, reason::one_machine},
    {"nice", 0, "[=X]", Noticed, reason::order},
    {"no-kill", 'k', "[=X]", Noticed, reason::one_machine},
    {"no-requeue", 0, "", Works, "never run the job again, as is always so", set_nothing},
    {"nodefile", 'F', "X", Noticed, reason::one_machine},
    {"nodelist", 'w', "X", Noticed, reason::one_machine},
    {"nodes", 'N', "N", Works, "how many nodes; only 1 can run", set_nodes},
    {"ntasks", 'n', "N", Works, "how many tasks", set_count<&Job::tasks>},
    {"ntasks-per-core", 0, "X", Noticed, reason::binding},
    {"ntasks-per-gpu", 0, "N", Works, "tasks for each GPU", set_count<&Job::tasks_per_gpu>},
    {"ntasks-per-node", 0, "N", Works, "tasks on each node", set_count<&Job::tasks_per_node>},
    {"ntasks-per-socket", 0, "X", Noticed, reason::binding},
    {"open-mode", 0, "MODE", Works, "append or truncate (default)", set_open_mode},
    {"output", 'o', "FILE", Works, "output file (default: slurm-%j.out)", set_text<&Job::output>},
    {"overcommit", 'O', "", Noticed, "each task gets a CPU of its own"},
    {"oversubscribe", 's', "", Noticed, "cores are never shared between jobs"},
    {"parsable", 0, "", Works, "print only the job's number", set_flag<&Job::parsable>},
    {"partition", 'p', "NAME", Works, "any name is accepted", set_text<&Job::partition>},
    {"power", 0, "X", Noticed, reason::site},
    {"prefer", 0, "X", Noticed, reason::one_machine},
    {"priority", 0, "X", Noticed, reason::order},
    {"profile", 0, "X", Noticed, reason::accounting},
    {"propagate", 0, "[=X]", Noticed, reason::limits},
    {"qos", 'q', "NAME", Works, "any name is accepted", set_text<&Job::qos>},
    {"quiet", 'Q', "", Works, "print nothing but warnings and errors", set_flag<&Job::quiet>},
    {"reboot", 0, "", Noticed, reason::site},
    {"requeue", 0, "", Noticed, reason::requeue},
    {"reservation", 0, "X", Noticed, reason::site},
    {"signal", 0, "X", Refused, reason::signals},
    {"sockets-per-node", 0, "N", Works, "sockets on each node", set_count<&Job::sockets_per_node>},
    {"spread-job", 0, "", Noticed, reason::one_machine},
    {"switches", 0, "X", Noticed, reason::one_machine},
    {"tasks-per-node", 0, "N", Works, "the same as --ntasks-per-node", set_count<&Job::tasks_per_node>},
    {"test-only", 0, "", Refused, "use `gpuq check SCRIPT`"},
    {"thread-spec", 0, "X", Noticed, reason::binding},
    {"threads-per-core", 0, "N", Works, "threads on each core", set_count<&Job::threads_per_core>},
    {"time", 't', "TIME", Works, "time limit: MINUTES, H:M:S or D-H:M:S", set_time},
    {"time-min", 0, "X", Noticed, "the job gets its whole time limit"},
    {"tmp", 0, "X", Noticed, "gpuq does not reserve disk space"},
    {"uid", 0, "X", Refused, "a job runs as the user who submits it"},
    {"usage", 0, "", Works, "show this help", set_flag<&Job::help>},
    {"use-min-nodes", 0, "", Noticed, reason::one_machine},
    {"verbose", 'v', "", Noticed, "`gpuq show JOB` gives the details"},
    {"version", 'V', "", Works, "show the version", set_flag<&Job::version>},
    {"wait", 'W', "", Works, "wait for the job, and exit with its code", set_flag<&Job::wait>},
    {"wait-all-nodes", 0, "X", Noticed, reason::one_machine},
    {"wckey", 0, "X", Noticed, reason::accounting},
    {"wrap", 0, "COMMAND", Works, "run a shell command instead of a script", set_text<&Job::wrap>},
});

}  // namespace

std::span<const OptionRow> option_table() {
  return option_rows;
}

}  // namespace gpuq::slurm
