#include "dialect/lsf/option_table.h"

#include <array>

#include "dialect/lsf/resources.h"
#include "syntax/amounts.h"

namespace gpuq::reason {
inline constexpr std::string_view arrays =
    "bsub reads no job arrays; use the line `#GPUQ --array=1-10` and the variable GPUQ_ARRAY_TASK";
inline constexpr std::string_view begin = "only sbatch takes a start time, with --begin";
inline constexpr std::string_view dependencies = "use `gpuq submit --after JOB`, or sbatch's --dependency";
inline constexpr std::string_view exclusive = "the job gets the GPUs and CPUs that it asks for, and no more";
inline constexpr std::string_view input = "the job's standard input is empty; redirect it inside the script";
inline constexpr std::string_view mail = "only Slurm's --mail-type sends mail";
inline constexpr std::string_view requeue = "the job runs again only if you requeue it";
inline constexpr std::string_view signals = "only Slurm's --signal warns a job of its time limit";
}  // namespace gpuq::reason

namespace gpuq::lsf {
namespace {

// Of repeated -n, -W and -M options, LSF keeps the first.
template <typename Value>
void keep_first(std::optional<Value>& member, Value value, std::string_view option, Remarks& remarks) {
  if (!member) member = value;
  if (member != value)
    remarks.notice(fmt::format("{} is given more than once; as in LSF, the first counts", option));
}

template <auto Member>
void set_text(Job& job, const std::string& value, Remarks& /*remarks*/) {
  job.*Member = value;
}

template <auto Member>
void set_flag(Job& job, const std::string& /*value*/, Remarks& /*remarks*/) {
  job.*Member = true;
}

template <auto Member, bool Append>
void set_file(Job& job, const std::string& value, Remarks& /*remarks*/) {
  job.*Member = File{value, Append};
}

void set_name(Job& job, const std::string& value, Remarks& remarks) {
  if (value.find('[') != std::string::npos) decline(Support::Refused, "-J " + value, reason::arrays, remarks);
  job.name = value;
}

// MIN or MIN,MAX. The job gets the least.
void set_slots(Job& job, const std::string& value, Remarks& remarks) {
  const auto comma = value.find(',');
  const auto slots = to_integer(value.substr(0, comma));
  if (!slots || *slots < 1 || *slots > max_count)
    fail("{}: Bad argument for option -n; give a number of slots", value);
  if (comma != std::string::npos)
    remarks.notice(fmt::format("-n {} gets {}", value, count_of(*slots, "slot")));
  keep_first(job.slots, static_cast<int>(*slots), "-n", remarks);
}

void set_hosts(Job& job, const std::string& value, Remarks& /*remarks*/) {
  job.hosts = parse_count(value, 1);
}

void set_time(Job& job, const std::string& value, Remarks& remarks) {
  const auto colon = value.find(':');
  const bool has_hours = colon != std::string::npos;
  const auto hours = has_hours ? to_integer(value.substr(0, colon)) : 0;
  const auto minutes = to_integer(value.substr(has_hours ? colon + 1 : 0));
  if (hours < 0 || minutes < 0 || hours > max_count || minutes > max_count) {
    fail("{}: Bad RUNLIMIT specification; give MINUTES or HOURS:MINUTES", value);
  }
  keep_first(job.time, Seconds(*hours * 3600 + *minutes * 60), "-W", remarks);
}

void set_memory_limit(Job& job, const std::string& value, Remarks& remarks) {
  // A final '!' asks for a hard limit, which is the only kind there is.
  keep_first(job.memory_limit, read_size(value.substr(0, value.find_last_not_of('!') + 1)), "-M", remarks);
}

void set_requirements(Job& job, const std::string& value, Remarks& remarks) {
  read_requirements(value, job.requirements ? *job.requirements : job.requirements.emplace(), remarks);
}

void set_gpu(Job& job, const std::string& value, Remarks& remarks) {
  job.gpu = read_gpu_request(value, remarks);
}

void check_environment(Job& /*job*/, const std::string& value, Remarks& remarks) {
  if (lower_case(value) != "all") decline(Support::Refused, "-env " + value, reason::environment, remarks);
}

using enum Support;

constexpr auto option_rows = std::to_array<OptionRow>({
    {"J", "NAME", Works, "the job's name", set_name},
    {"q", "QUEUE", Works, "any name is accepted", set_text<&Job::queue>},
    {"P", "PROJECT", Works, "any name is accepted", set_text<&Job::project>},
    {"n", "N", Works, "how many slots (hardware threads)", set_slots},
    {"nnodes", "N", Works, "how many hosts; only 1 can run", set_hosts},
    {"R", "STRING", Works, "rusage[gpu=N:mem=MB] and span[]; gpu=N counts for each slot", set_requirements},
    {"gpu", "STRING", Works, "num=N:gmodel=TYPE:gmem=SIZE:glink=yes, or - for one GPU", set_gpu},
    {"W", "[H:]M", Works, "time limit", set_time},
    {"M", "SIZE", Works, "memory limit, in MB if it has no unit", set_memory_limit},
    {"o", "FILE", Works, "append the output to FILE; %J is the job's number", set_file<&Job::output, true>},
    {"oo", "FILE", Works, "the same, but overwrite it", set_file<&Job::output, false>},
    {"e", "FILE", Works, "append the errors to FILE (default: with the output)",
     set_file<&Job::errors, true>},
    {"eo", "FILE", Works, "the same, but overwrite it", set_file<&Job::errors, false>},
    {"cwd", "FOLDER", Works, "where the job runs", set_text<&Job::folder>},
    {"env", "all", Works, "pass on the whole environment, as is always so", check_environment},
    {"H", "", Works, "do not start until released", set_flag<&Job::hold>},
    {"K", "", Works, "wait for the job, and exit with its code", set_flag<&Job::wait>},
    {"h", "", Works, "show this help", set_flag<&Job::help>},
    {"V", "", Works, "show the version", set_flag<&Job::version>},
    {"B", "", Noticed, reason::mail},
    {"N", "", Noticed, reason::mail},
    {"Ne", "", Noticed, reason::mail},
    {"u", "X", Noticed, reason::mail},
    {"G", "X", Noticed, reason::accounting},
    {"g", "X", Noticed, "gpuq keeps no job groups or descriptions"},
    {"Jd", "X", Noticed, "gpuq keeps no job groups or descriptions"},
    {"m", "X", Noticed, reason::one_machine},
    {"x", "", Noticed, reason::exclusive},
    {"sp", "X", Noticed, reason::order},
    {"We", "X", Noticed, reason::order},
    {"r", "", Noticed, reason::requeue},
    {"rn", "", Noticed, reason::requeue},
    {"Q", "X", Noticed, reason::requeue},
    {"L", "X", Noticed, reason::environment},
    {"C", "X", Noticed, reason::limits},
    {"c", "X", Noticed, reason::limits},
    {"D", "X", Noticed, reason::limits},
    {"F", "X", Noticed, reason::limits},
    {"p", "X", Noticed, reason::limits},
    {"S", "X", Noticed, reason::limits},
    {"T", "X", Noticed, reason::limits},
    {"v", "X", Noticed, reason::limits},
    {"ul", "", Noticed, reason::limits},
    {"a", "X", Noticed, reason::site},
    {"alloc_flags", "X", Noticed, reason::site},
    {"app", "X", Noticed, reason::site},
    {"core_isolation", "X", Noticed, reason::site},
    {"Lp", "X", Noticed, reason::site},
    {"sla", "X", Noticed, reason::site},
    {"U", "X", Noticed, reason::site},
    {"outdir", "X", Noticed, "gpuq makes no output folder; name the file with -o"},
    {"k", "X", Noticed, "gpuq takes no checkpoints"},
    {"b", "X", Refused, reason::begin},
    {"t", "X", Refused, "gpuq has no deadlines; use -W"},
    {"w", "X", Refused, reason::dependencies},
    {"i", "X", Refused, reason::input},
    {"is", "X", Refused, reason::input},
    {"I", "", Refused, "gpuq has no interactive jobs; use -K and read the output file"},
    {"Ip", "", Refused, "gpuq has no interactive jobs; use -K and read the output file"},
    {"Is", "", Refused, "gpuq has no interactive jobs; use -K and read the output file"},
    {"IS", "", Refused, "gpuq has no interactive jobs; use -K and read the output file"},
    {"XF", "", Refused, "gpuq has no interactive jobs; use -K and read the output file"},
    {"E", "X", Refused, "do that in the script itself"},
    {"Ep", "X", Refused, "do that in the script itself"},
    {"f", "X", Refused, "do that in the script itself"},
    {"s", "X", Refused, reason::signals},
    {"wa", "X", Refused, reason::signals},
    {"wt", "X", Refused, reason::signals},
});

}  // namespace

std::span<const OptionRow> option_table() {
  return option_rows;
}

}  // namespace gpuq::lsf
