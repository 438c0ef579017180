#include "dialect/lsf/variables.h"

#include <fmt/format.h>

#include <filesystem>

#include "dialect/command_links.h"
#include "dialect/exports.h"
#include "dialect/lsf/labels.h"
#include "job/pattern.h"

namespace gpuq::lsf {
namespace {

// LSB_HOSTS has a word for each slot, and like LSF's it is left out where that would be huge.
constexpr int most_slots_listed = 4096;

std::string without_quotes(const std::string& value) {
  const bool quoted = value.size() > 1 && value.find_first_of("'\"") == 0 && value.back() == value.front();
  return quoted ? value.substr(1, value.size() - 2) : value;
}

os::Environment passed_on(std::string_view list, const os::Environment& all) {
  auto kept = always_exported(all);
  for (const auto& written : export_items(list, "-env")) {
    const std::string item(trim(written));
    const auto equals = item.find('=');
    if (lower_case(item) == "all") {
      kept.insert(all.begin(), all.end());
    } else if (item.starts_with('~')) {
      kept.erase(item.substr(1));
    } else if (item.starts_with("CUDA_VISIBLE_DEVICES=")) {
      fail("-env cannot set CUDA_VISIBLE_DEVICES, since gpuq sets it to the job's cards; use -gpu num=N");
    } else if (item.substr(0, equals).find(' ') != std::string::npos || equals == 0) {
      fail("'{}' in -env is not NAME or NAME=VALUE; put commas between the items", item);
    } else if (equals != std::string::npos) {
      kept[item.substr(0, equals)] = without_quotes(item.substr(equals + 1));
    } else if (const auto found = all.find(item); found != all.end()) {
      kept.insert(*found);
    }
  }
  return kept;
}

void set_array_variables(const std::optional<Indices>& array, std::map<std::string, std::string>& variables) {
  variables["LSB_JOBNAME"] = array ? "{name}[{task}]" : "{name}";
  variables["LSB_BATCH_JID"] = array ? "{array_id}[{task}]" : "{id}";
  variables["LSB_JOBINDEX_END"] = array ? fmt::to_string(array->back()) : "";
  variables["LSB_JOBINDEX_STEP"] =
      array ? fmt::to_string(array->size() > 1 ? array->numbers()[1] - array->front() : 1) : "";
}

}  // namespace

void set_environment(const Job& job, int slots, Submission& submission) {
  const auto& spec = submission.spec;
  auto& payload = submission.payload;
  if (job.exports) payload.environment = passed_on(*job.exports, payload.environment);

  const bool is_batch = job.interaction == Interaction::None;
  const Words hosts(slots <= most_slots_listed ? slots : 0, "{host}");
  const auto project = spec.labels.find(label::project);
  payload.variables = {
      {"LSB_JOBID", "{array_id}"},
      {"LSB_JOBINDEX", "{task}"},
      {"LSB_QUEUE", "{queue}"},
      {"LSB_PROJECT_NAME", project != spec.labels.end() ? literal_pattern(project->second) : "default"},
      {"LSB_HOSTS", fmt::to_string(fmt::join(hosts, " "))},
      {"LSB_MCPU_HOSTS", fmt::format("{{host}} {}", slots)},
      {"LSB_DJOB_HOSTFILE", "{attempt}/hosts"},
      {"LSB_DJOB_NUMPROC", fmt::to_string(slots)},
      {"LSB_MAX_NUM_PROCESSORS", fmt::to_string(slots)},
      {"LSB_SUB_HOST", literal_pattern(os::host_name())},
      {"LSB_JOBFILENAME", "{attempt}/script"},
      {"LSB_OUTPUTFILE", is_batch ? spec.output.pattern : ""},
      {"LSB_ERRORFILE", spec.errors ? spec.errors->pattern : ""},
      {"LSB_INTERACTIVE", is_batch ? "" : "Y"},
      {"LS_JOBPID", "{pid}"},
      {"LS_SUBCWD", literal_pattern(std::filesystem::current_path().native())},
      {"LS_EXECCWD", "{folder}"},
  };
  set_array_variables(submission.array, payload.variables);
  payload.files["hosts"] = fmt::format("{}\n", fmt::join(hosts, "\n"));
  let_job_find_commands(payload);
}

}  // namespace gpuq::lsf
