#include "dialect/lsf/option_values.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "config/instance.h"
#include "dialect/lsf/labels.h"
#include "dialect/support.h"
#include "os/environment.h"
#include "os/local_time.h"
#include "syntax/amounts.h"
#include "syntax/slurm_values.h"

namespace gpuq::lsf {
namespace {

// As megabytes this would be a terabyte. dask-jobqueue writes kilobytes, and Nextflow megabytes.
constexpr std::int64_t least_taken_for_kilobytes = 1'000'000;

// No job fits in so few megabytes. The script comes from a site that counts in gigabytes.
constexpr std::int64_t most_suspected_of_gigabytes = 16;

// Of repeated -n, -W, -M and -b options, LSF keeps the first.
template <typename Value>
void keep_first(std::optional<Value>& member, Value value, std::string_view option, Remarks& remarks) {
  if (!member) member = value;
  if (member != value)
    remarks.notice(fmt::format("{} is given more than once; as in LSF, the first counts", option));
}

std::vector<std::string_view> list_items(std::string_view list) {
  auto items = split(list, ' ');
  std::erase(items, "");
  return items;
}

// [HOURS:]MINUTES
std::optional<Seconds> read_minutes(std::string_view text) {
  const auto colon = text.find(':');
  const bool has_hours = colon != std::string_view::npos;
  const auto hours = has_hours ? to_integer(text.substr(0, colon)) : 0;
  const auto minutes = to_integer(text.substr(has_hours ? colon + 1 : 0));
  if (hours < 0 || minutes < 0 || hours > max_count || minutes > max_count) return std::nullopt;
  return Seconds(*hours * 3600 + *minutes * 60);
}

// "[1-10:2,20]%3"
TaskArray read_elements(std::string text) {
  const auto end = text.find(']');
  if (end == std::string::npos) fail("the '[' is never closed");
  if (end + 1 < text.size() && text[end + 1] != '%') fail("only %LIMIT may follow the ']'");
  auto array = parse_task_array(text.erase(end, 1).substr(1));
  if (array.tasks.front() == 0) fail("an array's elements are numbered from 1");
  return array;
}

}  // namespace

void set_name(Job& job, const std::string& value, Reading /*reading*/) {
  const auto bracket = value.find('[');
  job.name = value.substr(0, bracket);
  job.array.reset();
  if (job.name->empty()) job.name.reset();
  try {
    if (bracket != std::string::npos) job.array = read_elements(value.substr(bracket));
  } catch (const Error& error) {
    fail("{}: Bad job name; {}", value, error.what());
  }
}

void set_queues(Job& job, const std::string& value, Reading /*reading*/) {
  job.queue = fmt::to_string(fmt::join(list_items(value), ","));
}

// "n1 n2+1 others"
void set_host_names(Job& job, const std::string& value, Reading reading) {
  job.labels[label::hosts] = as_label(value);
  const auto names = list_items(value);
  job.host_names.assign(names.begin(), names.end());
  if (reading.remarks.for_cluster) return;
  const auto is_this_host = [](std::string_view host) {
    return host == "others" || host.substr(0, host.find_first_of(".+!")) == os::host_name();
  };
  if (std::ranges::none_of(names, is_this_host))
    decline(Support::Noticed, "-m", reason::one_machine, reading.remarks);
}

// MIN or MIN,MAX. The job gets the least.
void set_slots(Job& job, const std::string& value, Reading reading) {
  const auto comma = value.find(',');
  const auto least = to_integer(trim(value.substr(0, comma)));
  const auto most = comma == std::string::npos ? least : to_integer(trim(value.substr(comma + 1)));
  if (least < 1 || least > max_count || most < least)
    fail("{}: Bad argument for option -n; give a number of slots, or MIN,MAX", value);
  if (most != least) reading.remarks.notice(fmt::format("-n {} gets {}", value, count_of(*least, "slot")));
  keep_first(job.slots, static_cast<int>(*least), "-n", reading.remarks);
}

void set_run_limit(Job& job, const std::string& value, Reading reading) {
  const auto slash = value.find('/');
  const auto limit = read_minutes(value.substr(0, slash));
  if (!limit) fail("{}: Bad RUNLIMIT specification; give MINUTES or HOURS:MINUTES", value);
  if (slash != std::string::npos)
    decline(Support::Noticed, "the host in -W", reason::one_machine, reading.remarks);
  keep_first(job.time, *limit, "-W", reading.remarks);
}

void set_memory_limit(Job& job, const std::string& value, Reading reading) {
  // A final '!' asks for a hard limit, which is the only kind there is.
  auto size = value.substr(0, value.find_last_not_of('!') + 1);
  const auto number = reading.site.memory_unit ? std::nullopt : to_integer(size);
  const bool is_kilobytes = number >= least_taken_for_kilobytes;
  if (is_kilobytes) size += 'K';
  Bytes limit = 0;
  try {
    limit = read_size(size, reading.site);
  } catch (const Error& error) {
    fail("{}: Bad MEMLIMIT specification; {}", value, error.what());
  }
  if (is_kilobytes || (number > 0 && number <= most_suspected_of_gigabytes)) {
    reading.remarks.notice(
        fmt::format("-M {} is read as {}; write a unit, as in 4GB, or set `memory_unit` under [lsf]", value,
                    format_size(limit)));
  }
  keep_first(job.memory_limit, limit, "-M", reading.remarks);
}

std::optional<Time> read_begin_time(std::string_view text, Time now) {
  struct Field {
    int std::tm::* member;
    int origin;
  };
  constexpr auto fields = std::to_array<Field>({{&std::tm::tm_min, 0},
                                                {&std::tm::tm_hour, 0},
                                                {&std::tm::tm_mday, 0},
                                                {&std::tm::tm_mon, 1},
                                                {&std::tm::tm_year, 1900}});
  constexpr int most_tries = 9;  // Enough years to come to a 29 February.
  const auto parts = split(text, ':');
  if (parts.size() < 2 || parts.size() > fields.size()) return std::nullopt;

  auto wanted = os::local_time(now);
  wanted.tm_sec = 0;
  wanted.tm_isdst = -1;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const auto number = to_integer(parts[parts.size() - 1 - at]);
    if (number < 0 || number > 9999) return std::nullopt;
    wanted.*fields.at(at).member = static_cast<int>(*number) - fields.at(at).origin;
  }
  const bool has_year = parts.size() == fields.size();
  for (int tries = 0; tries < most_tries; ++tries) {
    auto actual = wanted;
    const auto time = Time(Seconds(std::mktime(&actual)));
    const bool exists = std::all_of(fields.begin(), fields.begin() + parts.size(), [&](const Field& field) {
      return actual.*field.member == wanted.*field.member;
    });
    if (exists && (has_year || time + Seconds(60) > now)) return time;
    if (has_year) break;
    ++(wanted.*fields.at(parts.size()).member);
  }
  return std::nullopt;
}

void set_begin(Job& job, const std::string& value, Reading reading) {
  const auto time = read_begin_time(value, current_time());
  if (!time) fail("{}: Bad time specification; give [[[YEAR:]MONTH:]DAY:]HOUR:MINUTE", value);
  keep_first(job.begin, *time, "-b", reading.remarks);
}

void set_priority(Job& job, const std::string& value, Reading reading) {
  job.nice = usual_priority - parse_count(value, 1);
  // LSF lets anybody ask for more, so such a script must still run where that would be refused.
  if (job.nice < 0 && geteuid() != 0 && Instance::from_environment().is_shared) {
    reading.remarks.notice(fmt::format(
        "-sp above {0} counts as {0} in a shared queue; lower your other jobs' instead", usual_priority));
    job.nice = 0;
  }
}

void set_warning_signal(Job& job, const std::string& value, Reading /*reading*/) {
  job.warning_signal = read_signal(value);
  if (!job.warning_signal) fail("{}: Bad argument for option -wa; give a signal, such as USR1", value);
}

void set_warning_lead(Job& job, const std::string& value, Reading /*reading*/) {
  job.warning_lead = read_minutes(value);
  if (!job.warning_lead) fail("{}: Bad argument for option -wt; give MINUTES or HOURS:MINUTES", value);
}

}  // namespace gpuq::lsf
