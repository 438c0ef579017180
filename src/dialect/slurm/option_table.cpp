#include "dialect/slurm/option_table.h"

#include <array>

namespace gpuq::slurm {
namespace {

template <auto Member, auto Read>
void set(Job& job, const Argument& argument) {
  job.*Member = Read(argument);
}

template <auto Member, auto Value>
void set_to(Job& job, const Argument& /*argument*/) {
  job.*Member = Value;
}

template <auto Member>
constexpr auto set_flag = set_to<Member, true>;

template <Per Unit>
void set_cpus(Job& job, const Argument& argument) {
  job.cpus = {count_in(argument), Unit};
}

template <Per Unit>
void set_gpus(Job& job, const Argument& argument) {
  job.gpus = {gpus_in(argument), Unit};
  job.gpus_by_gres = false;
  job.card_parts = 0;
}

template <Per Unit>
void set_memory(Job& job, const Argument& argument) {
  if (job.memory && job.memory->per != Unit)
    fail("--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.");
  job.memory = {size_in(argument), Unit};
}

constexpr auto make_option_rows() {
  using enum Support;
  constexpr auto batch = only(Command::Sbatch);
  constexpr auto run = only(Command::Srun);
  constexpr auto alloc = only(Command::Salloc);
  constexpr auto all = batch | run | alloc;
  return std::to_array<OptionRow>({
      {"accel-bind", 0, "X", run, Noticed, reason::binding},
      {"account", 'A', "NAME", all, Works, "any name is accepted", set<&Job::account, text_in>},
      {"acctg-freq", 0, "X", all, Noticed, reason::accounting},
      {"array", 'a', "LIST", batch, Works, "run once for each number: 0-15, 1-7:2,10 or 0-99%4",
       set<&Job::array, array_in>},
      {"batch", 0, "X", batch, Noticed, reason::one_machine},
      {"bb", 0, "X", all, Refused, "gpuq has no burst buffers; copy the files in the script"},
      {"bbf", 0, "X", all, Refused, "gpuq has no burst buffers; copy the files in the script"},
      {"bcast", 0, "[=X]", run, Noticed, reason::one_machine},
      {"bcast-exclude", 0, "X", run, Noticed, reason::one_machine},
      {"begin", 'b', "TIME", all, Works, "start no earlier: 16:00, now+1hour or 2030-01-20T12:34",
       set<&Job::begin, date_in>},
      {"bell", 0, "", alloc, Noticed, "gpuq rings no bell"},
      {"chdir", 'D', "FOLDER", all, Works, "where the job runs", set<&Job::folder, text_in>},
      {"cluster", 0, "X", all, Noticed, reason::one_machine},
      {"cluster-constraint", 0, "X", all, Noticed, reason::one_machine},
      {"clusters", 'M', "X", all, Noticed, reason::one_machine},
      {"comment", 0, "TEXT", all, Works, "a note that queries show", set<&Job::comment, any_text_in>},
      {"compress", 0, "[=X]", run, Noticed, reason::one_machine},
      {"constraint", 'C', "X", all, Noticed, "gpuq knows no features; name a GPU with --gres=gpu:TYPE:N",
       set<&Job::constraint, any_text_in>},
      {"container", 0, "X", all, Refused, "gpuq starts no containers; start it in the script"},
      {"contiguous", 0, "", all, Noticed, reason::one_machine},
      {"core-spec", 'S', "X", all, Noticed, reason::binding},
      {"cores-per-socket", 0, "N", all, Works, "cores on each socket", set<&Job::cores_per_socket, count_in>},
      {"cpu-bind", 0, "KIND", run, Works, "how tasks are bound to the step's CPUs",
       set<&Job::cpu_bind, text_in>},
      {"cpu-freq", 0, "X", all, Noticed, "gpuq leaves clock speeds alone"},
      {"cpu_bind", 0, "KIND", run, Works, "the same as --cpu-bind", set<&Job::cpu_bind, text_in>},
      {"cpus-per-gpu", 0, "N", all, Works, "CPUs for each GPU", set_cpus<Per::Gpu>},
      {"cpus-per-task", 'c', "N", all, Works, "CPUs for each task", set_cpus<Per::Task>},
      {"deadline", 0, "X", all, Refused, "gpuq has no deadlines; use --time"},
      {"delay-boot", 0, "X", all, Noticed, reason::site},
      {"dependency", 'd', "LIST", all, Works, "wait for other jobs: afterok:7, afterany:7:8, singleton",
       set<&Job::dependencies, dependencies_in>},
      {"disable-status", 'X', "", run, Noticed, "Ctrl-C always goes straight to the tasks"},
      {"distribution", 'm', "X", all, Noticed, reason::binding},
      {"epilog", 0, "X", run, Refused, "run it after srun"},
      {"error", 'e', "FILE", batch | run, Works, "file for errors (default: with the output)",
       set<&Job::errors, text_in>},
      {"exact", 0, "", run, Works, "give the step only the CPUs that it asks for", set_flag<&Job::exact>},
      {"exclude", 'x', "NODES", all, Works, "refuse the job if the list names this machine",
       check_excluded_nodes},
      {"exclusive", 0, "[=X]", all, Works, "every core, and every GPU unless some are asked for",
       set<&Job::exclusive, exclusive_in>},
      {"export", 0, "LIST", batch | run, Works, "ALL, NONE, NAME or NAME=VALUE, with commas between",
       set<&Job::exports, text_in>},
      {"export-file", 0, "FILE", batch, Works, "the environment, as NAME=VALUE with NUL between",
       set<&Job::export_file, text_in>},
      {"extra-node-info", 'B', "S[:C[:T]]", all, Works, "sockets, cores on each and threads on each",
       set_layout},
      {"get-user-env", 0, "[=X]", batch | alloc, Noticed, reason::environment},
      {"gid", 0, "X", all, Refused, "a job runs as the user who submits it"},
      {"gpu-bind", 0, "X", batch | alloc, Noticed, "give it to srun"},
      {"gpu-bind", 0, "KIND", run, Works, "which of the step's GPUs each task sees",
       set<&Job::gpu_bind, text_in>},
      {"gpu-freq", 0, "X", all, Noticed, "gpuq leaves clock speeds alone"},
      {"gpus", 'G', "[TYPE:]N", all, Works, "GPUs for the job", set_gpus<Per::Job>},
      {"gpus-per-node", 0, "[TYPE:]N", all, Works, "GPUs on each node", set_gpus<Per::Node>},
      {"gpus-per-socket", 0, "[TYPE:]N", all, Works, "GPUs for each of --sockets-per-node",
       set_gpus<Per::Socket>},
      {"gpus-per-task", 0, "[TYPE:]N", all, Works, "GPUs for each task", set<&Job::gpus_per_task, gpus_in>},
      {"gres", 0, "gpu[:TYPE][:N]", all, Works, "GPUs on each node, or shard:N for a share of one", set_gres},
      {"gres-flags", 0, "X", all, Noticed, reason::binding},
      {"help", 'h', "", all, Works, "show this help", set_flag<&Job::help>},
      {"het-group", 0, "X", run, Refused, "gpuq has no heterogeneous jobs"},
      {"hint", 0, "HINT", all, Works, "nomultithread gives each CPU a core of its own", set_hint},
      {"hold", 'H', "", all, Works, "do not start until released", set_flag<&Job::hold>},
      {"ignore-pbs", 0, "", batch, Noticed, "gpuq's sbatch never reads #PBS or #BSUB lines"},
      {"immediate", 'I', "[=SECONDS]", run | alloc, Works, "give up unless it can start at once",
       set<&Job::immediate, patience_in>},
      {"input", 'i', "FILE", batch | run, Works, "file for standard input", set<&Job::input, text_in>},
      {"job-name", 'J', "NAME", all, Works, "the job's name", set<&Job::name, text_in>},
      {"jobid", 0, "JOB", run, Works, "the job that srun is in; any other is refused",
       set<&Job::job_id, job_id_in>},
      {"kill-command", 'K', "[=X]", alloc, Noticed, "the command is told to end when its allocation does"},
      {"kill-on-bad-exit", 'K', "[=0/1]", run, Works, "end all tasks when one fails",
       set<&Job::kill_on_bad_exit, yes_in>},
      {"kill-on-invalid-dep", 0, "yes/no", batch, Works, "cancel the job if its dependency can never be met",
       set<&Job::kill_on_invalid_dependency, yes_in>},
      {"label", 'l', "", run, Works, "start each line of output with the task's number",
       set_flag<&Job::label>},
      {"licenses", 'L', "X", all, Noticed, "gpuq counts no licences"},
      {"mail-type", 0, "LIST", all, Works, "when to send mail: BEGIN, END, FAIL, REQUEUE, TIME_LIMIT, ALL",
       add_mail_types},
      {"mail-user", 0, "ADDRESS", all, Works, "where mail goes (default: your login name)",
       set<&Job::mail_user, any_text_in>},
      {"mcs-label", 0, "X", all, Noticed, reason::site},
      {"mem", 0, "SIZE", all, Works, "memory to reserve, and the job's limit", set_memory<Per::Node>},
      {"mem-bind", 0, "X", all, Noticed, reason::binding},
      {"mem-per-cpu", 0, "SIZE", all, Works, "memory for each CPU", set_memory<Per::Cpu>},
      {"mem-per-gpu", 0, "SIZE", all, Works, "memory for each GPU", set_memory<Per::Gpu>},
      {"mincpus", 0, "N", all, Works, "the least number of CPUs", set<&Job::least_cpus, count_in>},
      {"mpi", 0, "KIND", run, Works, "any kind gives both PMIx and PMI-1", set<&Job::mpi, text_in>},
      {"msg-timeout", 0, "X", run, Noticed, reason::one_machine},
      {"multi-prog", 0, "", run, Works, "a file names the program for each task",
       set_flag<&Job::multi_program>},
      {"network", 0, "X", all, Noticed, reason::one_machine},
      {"nice", 0, "[=X]", all, Works, "let other jobs go first, by X points or 100",
       set<&Job::nice, niceness_in>},
      {"no-allocate", 'Z', "", run, Refused, "every task runs inside a job"},
      {"no-bell", 0, "", alloc, Works, "ring no bell, as is always so"},
      {"no-kill", 'k', "[=X]", all, Noticed, reason::one_machine},
      {"no-requeue", 0, "", batch, Works, "never run the job again", set_to<&Job::rerun, Rerun::Never>},
      {"no-shell", 0, "", alloc, Refused, "steps run only inside their job; give salloc a command"},
      {"nodefile", 'F', "X", all, Noticed, reason::one_machine},
      {"nodelist", 'w', "NODES", all, Works, "this machine; other names get a notice", check_wanted_nodes},
      {"nodes", 'N', "N", all, Works, "how many nodes; only 1 can run", set<&Job::nodes, nodes_in>},
      {"ntasks", 'n', "N", all, Works, "how many tasks", set<&Job::tasks, count_in>},
      {"ntasks-per-core", 0, "N", all, Works, "1 gives each task a core of its own",
       set<&Job::tasks_per_core, count_in>},
      {"ntasks-per-gpu", 0, "N", all, Works, "tasks for each GPU", set<&Job::tasks_per_gpu, count_in>},
      {"ntasks-per-node", 0, "N", all, Works, "tasks on each node", set<&Job::tasks_per_node, count_in>},
      {"ntasks-per-socket", 0, "X", all, Noticed, reason::binding},
      {"open-mode", 0, "MODE", batch | run, Works, "append or truncate (default)",
       set<&Job::append, appending_in>},
      {"output", 'o', "FILE", batch | run, Works, "output file (default: slurm-%j.out)",
       set<&Job::output, text_in>},
      {"overcommit", 'O', "", all, Works, "let the tasks share one task's CPUs", set_flag<&Job::overcommit>},
      {"overlap", 0, "", run, Works, "share CPUs and GPUs with other steps", set_flag<&Job::overlap>},
      {"oversubscribe", 's', "", all, Noticed, "cores are never shared between jobs"},
      {"parsable", 0, "", batch, Works, "print only the job's number", set_flag<&Job::parsable>},
      {"partition", 'p', "NAME", all, Works, "a configured partition; any name if there are none",
       set<&Job::partition, text_in>},
      {"power", 0, "X", all, Noticed, reason::site},
      {"prefer", 0, "X", all, Noticed, reason::one_machine},
      {"preserve-env", 'E', "", run, Works, "keep the job's SLURM_NTASKS and SLURM_NNODES",
       set_flag<&Job::preserve_environment>},
      {"priority", 0, "X", all, Noticed, "ranks are worked out by fair share; --nice moves one"},
      {"profile", 0, "X", all, Noticed, reason::accounting},
      {"prolog", 0, "X", run, Refused, "run it before srun"},
      {"propagate", 0, "[=X]", batch | run, Noticed, reason::limits},
      {"pty", 0, "", run, Works, "run the first task in a terminal", set_flag<&Job::pty>},
      {"qos", 'q', "NAME", all, Works, "any name is accepted", set<&Job::qos, text_in>},
      {"quiet", 'Q', "", all, Works, "print nothing but warnings and errors", set_flag<&Job::quiet>},
      {"quit-on-interrupt", 0, "", run, Noticed, "Ctrl-C always goes straight to the tasks"},
      {"reboot", 0, "", all, Noticed, reason::site},
      {"relative", 'r', "X", run, Noticed, reason::one_machine},
      {"requeue", 0, "", batch, Works, "run the job again if the machine goes down under it",
       set_to<&Job::rerun, Rerun::IfInterrupted>},
      {"reservation", 0, "X", all, Noticed, reason::site},
      {"resv-ports", 0, "[=X]", run, Noticed, reason::one_machine},
      {"send-libs", 0, "[=X]", run, Noticed, reason::one_machine},
      {"signal", 0, "[B:]SIGNAL[@SECONDS]", all, Works,
       "warn the steps, or with B: the script, of the time limit", set<&Job::signal, warning_in>},
      {"slurmd-debug", 0, "X", run, Noticed, "gpuq has no slurmd"},
      {"sockets-per-node", 0, "N", all, Works, "sockets on each node", set<&Job::sockets_per_node, count_in>},
      {"spread-job", 0, "", all, Noticed, reason::one_machine},
      {"switches", 0, "X", all, Noticed, reason::one_machine},
      {"task-epilog", 0, "X", run, Refused, "run it at the end of a wrapper script"},
      {"task-prolog", 0, "X", run, Refused, "run it at the start of a wrapper script"},
      {"tasks-per-node", 0, "N", all, Works, "the same as --ntasks-per-node",
       set<&Job::tasks_per_node, count_in>},
      {"test-only", 0, "", batch | run, Works, "say whether the job would be accepted; submit nothing",
       set_flag<&Job::test_only>},
      {"thread-spec", 0, "X", all, Noticed, reason::binding},
      {"threads", 'T', "X", run, Noticed, reason::one_machine},
      {"threads-per-core", 0, "N", all, Works, "threads to use on each core",
       set<&Job::threads_per_core, count_in>},
      {"time", 't', "TIME", all, Works, "time limit: MINUTES, H:M:S or D-H:M:S", set<&Job::time, time_in>},
      {"time-min", 0, "X", all, Noticed, "the job gets its whole time limit"},
      {"tmp", 0, "X", all, Noticed, "gpuq does not reserve disk space"},
      {"uid", 0, "X", all, Refused, "a job runs as the user who submits it"},
      {"unbuffered", 'u', "", run, Works, "pass output on without waiting for whole lines",
       set_flag<&Job::unbuffered>},
      {"usage", 0, "", all, Works, "show this help", set_flag<&Job::help>},
      {"use-min-nodes", 0, "", all, Noticed, reason::one_machine},
      {"verbose", 'v', "", all, Noticed, "`gpuq show JOB` gives the details"},
      {"version", 'V', "", all, Works, "show the version", set_flag<&Job::version>},
      {"wait", 'W', "", batch, Works, "wait for the job, and exit with its code", set_flag<&Job::wait>},
      {"wait", 'W', "X", run, Noticed, "srun waits for every task; see --kill-on-bad-exit"},
      {"wait-all-nodes", 0, "X", batch | alloc, Noticed, reason::one_machine},
      {"wckey", 0, "NAME", all, Works, "any name is accepted", set<&Job::wckey, text_in>},
      {"whole", 0, "", run, Works, "give the step all of the job's CPUs", set_flag<&Job::whole>},
      {"wrap", 0, "COMMAND", batch, Works, "run a shell command instead of a script",
       set<&Job::wrap, text_in>},
      {"x11", 0, "[=X]", run | alloc, Noticed, "the job is on this machine, and keeps DISPLAY"},
  });
}

}  // namespace

std::span<const OptionRow> option_table() {
  static constexpr auto rows = make_option_rows();
  return rows;
}

}  // namespace gpuq::slurm
