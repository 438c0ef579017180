#include "dialect/lsf/option_table.h"

#include <array>

#include "dialect/lsf/labels.h"
#include "dialect/lsf/option_values.h"
#include "syntax/amounts.h"
#include "syntax/slurm_options.h"

namespace gpuq::lsf {
namespace {

template <auto Member>
void set_text(Job& job, const std::string& value, Reading /*reading*/) {
  job.*Member = value;
}

template <auto Member, auto Value = true>
void set_flag(Job& job, const std::string& /*value*/, Reading /*reading*/) {
  job.*Member = Value;
}

template <auto Member, bool Append>
void set_file(Job& job, const std::string& value, Reading reading) {
  if (value.find("%j") != std::string::npos)
    reading.remarks.notice("%j stays as it is in a file's name; in LSF the job's number is %J");
  job.*Member = File{value, Append};
}

template <const char* const& Key>
void set_label(Job& job, const std::string& value, Reading /*reading*/) {
  job.labels[Key] = value;
}

template <auto Occasion>
void set_mail(Job& job, const std::string& /*value*/, Reading /*reading*/) {
  job.mail.*Occasion = true;
}

void set_address(Job& job, const std::string& value, Reading /*reading*/) {
  job.mail.address = value;
}

void set_hosts(Job& job, const std::string& value, Reading /*reading*/) {
  job.hosts = parse_count(value, 1);
}

void pass_to_slurm(Job& job, const std::string& value, Reading /*reading*/) {
  job.slurm_options.push_back(parse_slurm_option(value));
}

void set_reservation(Job& job, const std::string& value, Reading reading) {
  pass_to_slurm(job, "--reservation=" + value, reading);
}

void add_requirements(Job& job, const std::string& value, Reading reading) {
  read_requirements(value, job.requirements, reading);
  auto& all = job.labels[label::requirements];
  all = as_label(all.empty() ? value : all + ' ' + value);
}

void set_gpu(Job& job, const std::string& value, Reading reading) {
  job.gpu = read_gpu_request(value, reading);
  job.labels[label::gpu] = as_label(value);
}

void set_prerequisite(Job& job, const std::string& value, Reading /*reading*/) {
  job.prerequisite = read_prerequisite(value);
  job.labels[label::dependency] = as_label(value);
}

constexpr auto on_streams = set_flag<&Job::interaction, Interaction::Streams>;
constexpr auto on_terminal = set_flag<&Job::interaction, Interaction::Terminal>;

constexpr std::string_view in_the_script = "do that in the script itself";
constexpr std::string_view no_checkpoints = "gpuq neither checkpoints nor moves jobs";
constexpr std::string_view no_job_files = "give the options on the command line or in #BSUB lines";

using enum Support;

constexpr auto option_rows = std::to_array<OptionRow>({
    {"J", "NAME", Works, "the job's name; NAME[1-10:2,20]%3 is an array that runs 3 at a time", set_name},
    {"q", "QUEUES", Works, "the first of these that the job fits", set_queues},
    {"n", "N", Works, "how many slots (hardware threads)", set_slots},
    {"R", "STRING", Works, "select[], rusage[], span[] and affinity[]; rusage[gpu=N] counts for each slot",
     add_requirements},
    {"gpu", "STRING", Works, "num=N:gmodel=TYPE:gmem=SIZE:glink=yes, or - for one GPU", set_gpu},
    {"x", "", Works, "take every core, and every GPU unless the job asks for some",
     set_flag<&Job::exclusive>},
    {"nnodes", "N", Works, "how many hosts; several need a cluster", set_hosts},
    {"m", "HOSTS", Works, "where it may run; a list without this machine gets a notice", set_host_names},
    {"W", "[H:]M", Works, "time limit", set_run_limit},
    {"wa", "SIGNAL", Works, "warn the job of its time limit with this signal", set_warning_signal},
    {"wt", "[H:]M", Works, "so long before the limit", set_warning_lead},
    {"M", "SIZE", Works, "memory limit", set_memory_limit},
    {"o", "FILE", Works, "append the output and the job report to FILE; %J is the job, %I the element",
     set_file<&Job::output, true>},
    {"oo", "FILE", Works, "the same, but overwrite it", set_file<&Job::output, false>},
    {"e", "FILE", Works, "append the errors to FILE (default: with the output)",
     set_file<&Job::errors, true>},
    {"eo", "FILE", Works, "the same, but overwrite it", set_file<&Job::errors, false>},
    {"i", "FILE", Works, "read standard input from FILE", set_text<&Job::input>},
    {"cwd", "FOLDER", Works, "where the job runs; one with %J or %I in its name is made",
     set_text<&Job::folder>},
    {"env", "LIST", Works, "the variables to pass on: all, none, NAME, ~NAME, NAME=VALUE",
     set_text<&Job::exports>},
    {"w", "CONDITION", Works, "wait for other jobs: done(7) && !exit(prep)", set_prerequisite},
    {"ti", "", Works, "kill the job if that can no longer come true", set_flag<&Job::cancel_if_hopeless>},
    {"b", "TIME", Works, "do not start before [[[YEAR:]MONTH:]DAY:]HOUR:MINUTE", set_begin},
    {"H", "", Works, "do not start until bresume", set_flag<&Job::hold>},
    {"r", "", Works, "run it again if the machine goes down under it", set_flag<&Job::rerunnable>},
    {"rn", "", Works, "do not (the default)", set_flag<&Job::rerunnable, false>},
    {"K", "", Works, "wait for the job, and exit with its code", set_flag<&Job::wait>},
    {"I", "", Works, "run it on this command's input and output", on_streams},
    {"Ip", "", Works, "the same, with a terminal", on_terminal},
    {"Is", "", Works, "the same, for a shell", on_terminal},
    {"IS", "", Works, "as -I", on_streams},
    {"ISp", "", Works, "as -Ip", on_terminal},
    {"ISs", "", Works, "as -Is", on_terminal},
    {"B", "", Works, "send mail when it starts", set_mail<&MailWishes::begin>},
    {"N", "", Works, "send the job report by mail instead", set_mail<&MailWishes::end>},
    {"Ne", "", Works, "send mail if it fails", set_mail<&MailWishes::fail>},
    {"u", "ADDRESS", Works, "where mail goes", set_address},
    {"P", "PROJECT", Works, "kept with the job", set_label<label::project>},
    {"g", "GROUP", Works, "kept with the job", set_label<label::job_group>},
    {"Jd", "TEXT", Works, "a description, kept with the job", set_label<label::description>},
    {"sp", "PRIORITY", Works, "below 50, let other jobs go first; above, go before them", set_priority},
    {"slurm", "OPTION", Works, "on a cluster, an option for sbatch: -slurm --qos=long", pass_to_slurm},
    {"h", "", Works, "show this help"},
    {"V", "", Works, "show the version"},

    {"G", "X", Noticed, reason::accounting},
    {"Lp", "X", Noticed, reason::accounting},
    {"rcacct", "X", Noticed, reason::accounting},
    {"We", "X", Noticed, reason::planning},
    {"eptl", "X", Noticed, reason::planning},
    {"ptl", "X", Noticed, reason::planning},
    {"clusters", "X", Noticed, reason::one_machine},
    {"jobaff", "X", Noticed, reason::one_machine},
    {"network", "X", Noticed, reason::one_machine},
    {"ar", "", Noticed, reason::one_machine},
    {"rnc", "X", Noticed, reason::one_machine},
    {"L", "X", Noticed, reason::environment},
    {"XF", "", Noticed, reason::environment},
    {"C", "X", Noticed, reason::limits},
    {"c", "X", Noticed, reason::limits},
    {"D", "X", Noticed, reason::limits},
    {"F", "X", Noticed, reason::limits},
    {"p", "X", Noticed, reason::limits},
    {"S", "X", Noticed, reason::limits},
    {"T", "X", Noticed, reason::limits},
    {"v", "X", Noticed, reason::limits},
    {"ul", "", Noticed, reason::limits},
    {"hl", "", Noticed, "-M is always for all of the job's processes together"},
    {"a", "X", Noticed, reason::site},
    {"alloc_flags", "X", Noticed, reason::site},
    {"app", "X", Noticed, reason::site},
    {"cn_cu", "X", Noticed, reason::site},
    {"cn_mem", "X", Noticed, reason::site},
    {"core_isolation", "X", Noticed, reason::site},
    {"csm", "X", Noticed, reason::site},
    {"ext", "X", Noticed, reason::site},
    {"freq", "X", Noticed, reason::site},
    {"jsm", "X", Noticed, reason::site},
    {"ln_mem", "X", Noticed, reason::site},
    {"ln_slots", "X", Noticed, reason::site},
    {"notify", "X", Noticed, reason::site},
    {"sla", "X", Noticed, reason::site},
    {"smt", "X", Noticed, reason::site},
    {"step_cgroup", "X", Noticed, reason::site},
    {"U", "X", Noticed, reason::site, set_reservation},
    {"k", "X", Noticed, no_checkpoints},
    {"mig", "X", Noticed, no_checkpoints},
    {"Q", "X", Noticed, "a job that fails runs again only if you requeue it"},
    {"outdir", "X", Noticed, "-o FOLDER/ makes a folder for the output"},
    {"tty", "", Noticed, "an interactive job's output always comes to this command"},
    {"Zs", "", Noticed, "a script is always copied at submission, and a program never"},

    {"E", "X", Refused, in_the_script},
    {"Ep", "X", Refused, in_the_script},
    {"f", "X", Refused, in_the_script},
    {"data", "X", Refused, in_the_script},
    {"stage", "X", Refused, in_the_script},
    {"is", "X", Refused, "gpuq keeps no copy of the input; use -i"},
    {"t", "X", Refused, "gpuq has no deadlines; use -W"},
    {"s", "X", Refused, "gpuq has no run windows; -wa and -wt warn of the time limit"},
    {"IX", "", Refused, "use -I, which keeps DISPLAY"},
    {"hostfile", "X", Refused, "there is only this machine; use -n"},
    {"jsdl", "X", Refused, no_job_files},
    {"json", "X", Refused, no_job_files},
    {"yaml", "X", Refused, no_job_files},
    {"pack", "X", Refused, "call bsub for each line, or make the jobs an array"},
});

}  // namespace

std::span<const OptionRow> option_table() {
  return option_rows;
}

}  // namespace gpuq::lsf
