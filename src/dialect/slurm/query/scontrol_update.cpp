#include <algorithm>
#include <utility>

#include "dialect/slurm/dates.h"
#include "dialect/slurm/dependencies.h"
#include "dialect/slurm/query/scontrol.h"
#include "dialect/slurm/query/selection.h"
#include "syntax/amounts.h"
#include "syntax/job_options.h"
#include "syntax/pasted.h"
#include "syntax/slurm_values.h"

namespace gpuq::slurm::query {
namespace {

struct Update {
  std::vector<JobRef> jobs{};
  Amendment amendment{};
  std::optional<Seconds> extension{};  // Of each job's own time limit; it may be negative.
};

struct Parameter {
  std::string_view name;
  std::size_t least;  // Letters that must be typed.
  std::function<void(const std::string& value)> set;
};

void set_time_limit(const std::string& value, Update& update) {
  const auto text = plain_punctuation(value);
  const bool is_relative = text != "-1" && (text.starts_with('+') || text.starts_with('-'));
  const auto span = read_slurm_time(text.substr(is_relative ? 1 : 0));
  if (!span) fail("Invalid TimeLimit value '{}'. Write minutes, H:MM:SS, D-HH or UNLIMITED.", value);
  if (is_relative) {
    update.extension = text.starts_with('-') ? -*span : *span;
  } else {
    update.amendment.time_limit = span;
  }
}

std::vector<Parameter> job_parameters(Update& update) {
  auto& amendment = update.amendment;
  const auto label = [&](const char* key) {
    return [&amendment, key](const std::string& value) { amendment.labels[key] = value; };
  };
  const auto name = [&](const std::string& value) {
    if (value.empty()) fail("a job's name cannot be empty");
    amendment.name = value;
  };
  const auto begin = [&](const std::string& value) {
    amendment.not_before = read_date(value, current_time(), Towards::Future);
    if (!amendment.not_before)
      fail("Invalid time specification: '{}'. Write now, now+2hours, 16:00 or 2026-03-01T16:00.", value);
  };
  const auto nice = [&](const std::string& value) {
    try {
      amendment.nice = parse_nice(value);
    } catch (const Error& error) {
      fail("Invalid Nice value: {}", error.what());
    }
  };
  return {
      {"TimeLimit", 5, [&](const std::string& value) { set_time_limit(value, update); }},
      {"JobName", 4, name},
      {"Name", 2, name},
      {"Partition", 2, [&](const std::string& value) { amendment.queue = value; }},
      {"StartTime", 2, begin},
      {"EligibleTime", 2, begin},
      {"Dependency", 1,
       [&](const std::string& value) {
         try {
           amendment.dependencies = parse_dependencies(value);
         } catch (const Error& error) {
           throw BareError(
               fmt::format("Job dependency problem for job {}: {}", label_of(update.jobs[0]), error.what()));
         }
       }},
      {"ArrayTaskThrottle", 10,
       [&](const std::string& value) { amendment.array_throttle = parse_count(value, 0); }},
      {"Comment", 3, label("comment")},
      {"Account", 1, label("account")},
      {"QOS", 2, label("qos")},
      {"WCKey", 2, label("wckey")},
      {"Nice", 2, nice},
  };
}

void set_parameter(const std::vector<Parameter>& parameters, std::string key, std::string value) {
  // "TimeLimit+=5" is "TimeLimit=+5".
  if (key.ends_with('+') || key.ends_with('-')) {
    if (!abbreviates(key.substr(0, key.size() - 1), "TimeLimit", 5)) fail("only TimeLimit takes += and -=");
    value.insert(0, 1, key.back());
    key.pop_back();
  }
  if (std::cmp_greater(value.size(), max_label_size)) fail("{} is longer than {} bytes", key, max_label_size);
  Words known;
  for (const auto& parameter : parameters) {
    if (abbreviates(key, parameter.name, parameter.least)) return parameter.set(value);
    known.emplace_back(parameter.name);
  }
  throw BareError(
      fmt::format("Update of this parameter is not supported: {}={}.{} `scontrol --help` lists those "
                  "that are; for any other, cancel the job and submit it again.",
                  key, value, did_you_mean(key, known)));
}

Update read_update(const Words& words) {
  Update update;
  const auto parameters = job_parameters(update);
  std::vector<std::pair<std::string, std::string>> changes;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const auto equals = words[at].find('=');
    const auto key = plain_punctuation(words[at].substr(0, equals));
    const bool names_jobs = abbreviates(key, "JobId", 3);
    // The job alone may follow its key as a word of its own: "job 7".
    if (equals == std::string::npos && (!names_jobs || ++at == words.size()))
      fail("'{}' is not of the form KEY=VALUE", key);
    auto value = equals == std::string::npos ? words[at] : words[at].substr(equals + 1);
    if (names_jobs) {
      update.jobs = jobs_of(parse_job_list({value}));
    } else {
      changes.emplace_back(key, std::move(value));
    }
  }
  if (update.jobs.empty())
    throw BareError(
        "No valid entity in update command: it needs JobId=JOB or NodeName=HOST. "
        "Partitions are set in gpuq.toml.");
  if (changes.empty()) throw BareError("No changes specified");
  for (const auto& [key, value] : changes) set_parameter(parameters, key, value);
  return update;
}

// The limit that the extension gives, which must be the same for all the jobs.
Seconds extended_limit(const Update& update, const std::vector<JobRecord>& jobs) {
  const auto limit = jobs[0].spec.time_limit;
  if (std::ranges::any_of(jobs, [&](const JobRecord& job) { return job.spec.time_limit != limit; }))
    fail("the jobs have different time limits; change one at a time, or give the new limit in full");
  if (!limit) fail("job {} has no time limit to change; set one with TimeLimit=TIME", label_of(jobs[0]));
  if (*limit + *update.extension <= Seconds(0)) fail("Job time limit decrement too large: it leaves no time");
  return *limit + *update.extension;
}

}  // namespace

int update_jobs(const Words& words) {
  auto update = read_update(words);
  const auto backend = open_backend();
  if (update.extension) {
    auto jobs = backend->jobs({.jobs = update.jobs});
    std::erase_if(jobs, [](const JobRecord& job) { return is_finished(job.state); });
    if (!jobs.empty()) update.amendment.time_limit = extended_limit(update, jobs);
  }
  try {
    return report_not_updated(backend->amend(update.amendment, update.jobs), *backend);
  } catch (const MisfitError& error) {
    std::string_view cause = "Requested node configuration is not available";
    if (error.misfit.part == Misfit::Part::Queue) cause = "Invalid partition name specified";
    if (error.misfit.part == Misfit::Part::Dependency) cause = "Job dependency problem";
    if (error.misfit.part == Misfit::Part::Limit) cause = "Job violates accounting/QOS policy";
    if (error.misfit.part == Misfit::Part::TimeLimit) cause = "Requested time limit is invalid";
    throw BareError(fmt::format("{} for job {}: {}", cause, label_of(update.jobs[0]), error.what()));
  }
}

}  // namespace gpuq::slurm::query
