#include "dialect/lsf/query/job_fields.h"

#include <fmt/format.h>

#include <array>

#include "backend/ownership.h"
#include "dialect/lsf/job.h"
#include "dialect/lsf/labels.h"
#include "dialect/lsf/query/values.h"

namespace gpuq::lsf::query {
namespace {

using Text = std::string;

// What a field is read from.
struct Subject {
  const Element& element;
  const JobRecord& job;
  const JobSpec& spec;

  bool runs() const { return job.state == JobState::Running; }
  Seconds time_run() const { return std::chrono::floor<Seconds>(gpuq::time_run(job, current_time())); }
  std::optional<Seconds> time_left() const {
    if (!runs() || !spec.time_limit) return std::nullopt;
    return std::max(*spec.time_limit - time_run(), Seconds(0));
  }
};

template <typename Value, typename Writer>
Text if_known(const std::optional<Value>& value, Writer write) {
  return value ? write(*value) : "";
}

Text as_number(std::int64_t number) {
  return fmt::to_string(number);
}

// A field of IBM's that means nothing here. Tools ask for dozens at once, and must not be refused for one.
Text never_known(const Subject& /*any*/) {
  return "";
}

Text slots_asked(const Subject& of) {
  return as_number(slots_of(of.job));
}

Text slots_held(const Subject& of) {
  return of.runs() ? slots_asked(of) : "";
}

Text requirements_text(const Subject& of) {
  return label_in(of.job, label::requirements);
}

Text finish_time(const Subject& of) {
  if (of.job.outcome) return short_time(of.job.outcome->ended) + " L";
  return if_known(of.time_left(), [](Seconds left) { return short_time(current_time() + left) + " L"; });
}

Text time_left(const Subject& of) {
  return if_known(of.time_left(), [](Seconds left) {
    return fmt::format("{}:{} L", left.count() / 3600, left.count() / 60 % 60);
  });
}

Text share_of_limit_used(const Subject& of) {
  if (!of.job.started || of.spec.time_limit <= Seconds(0)) return "";
  return fmt::format("{:.2f}% L", 100.0 * std::chrono::duration<double>(of.time_run()) / *of.spec.time_limit);
}

Text pending_seconds(const Subject& of) {
  const auto until = of.job.started.value_or(of.job.outcome ? of.job.outcome->ended : current_time());
  return as_number(std::max(until - of.job.submitted, Milliseconds(0)) / Seconds(1));
}

Text cpu_seconds(const Subject& of) {
  return if_known(cpu_time_of(of.job), [](std::chrono::duration<double> used) {
    return fmt::format("{:.1f} second(s)", used.count());
  });
}

Text path_of(const std::optional<OutputFile>& file, const Subject& of) {
  return file ? output_path(*file, of.element.alone()) : "";
}

struct JobField {
  FieldName name;
  Text (*value)(const Subject&);
};

constexpr auto job_fields = std::to_array<JobField>({
    {{"jobid id", 7}, [](const Subject& of) { return as_number(format_as(of.element.id())); }},
    {{"jobindex", 8}, [](const Subject& of) { return as_number(of.element.index.value_or(0)); }},
    {{"stat", 5}, [](const Subject& of) { return Text(status_names.of(status_of(of.job))); }},
    {{"user", 7}, [](const Subject& of) { return of.job.user; }},
    {{"queue", 10}, [](const Subject& of) { return of.spec.queue; }},
    {{"job_name name", 10}, [](const Subject& of) { return of.element.name(); }},
    {{"job_description description", 17},
     [](const Subject& of) { return label_in(of.job, label::description); }},
    {{"proj_name proj project", 11}, [](const Subject& of) { return project_of(of.job); }},
    {{"job_group group", 10}, [](const Subject& of) { return label_in(of.job, label::job_group); }},
    {{"dependency", 15}, [](const Subject& of) { return label_in(of.job, label::dependency); }},
    {{"command cmd", 15}, [](const Subject& of) { return of.spec.command; }},
    {{"interactive", 11}, [](const Subject& of) { return Text(of.spec.tether.empty() ? "N" : "Y"); }},
    {{"pend_reason", 11}, [](const Subject& of) { return pending_reason(of.job); }},
    {{"exit_code", 10},
     [](const Subject& of) {
       return if_known(of.job.outcome ? failure_code(*of.job.outcome) : std::nullopt, as_number);
     }},
    {{"exit_reason", 50}, [](const Subject& of) { return Text(termination_reason(of.job.state)); }},

    {{"from_host", 11}, [](const Subject& of) { return submit_host_of(of.job); }},
    {{"first_host", 11}, [](const Subject& of) { return of.job.started ? of.job.host : ""; }},
    {{"exec_host", 11}, [](const Subject& of) { return slot_hosts(of.job); }},
    {{"nexec_host", 10},
     [](const Subject& of) { return of.job.started ? as_number(std::ssize(hosts_of(of.job))) : ""; }},
    {{"alloc_slot", 20}, [](const Subject& of) { return slot_hosts(of.job); }},
    {{"nalloc_slot", 10}, slots_held},
    {{"slots", 5}, slots_held},
    {{"nreq_slot", 10}, slots_asked},
    {{"min_req_proc", 12}, slots_asked},
    {{"max_req_proc", 12}, slots_asked},
    {{"gpu_num gnum", 10},
     [](const Subject& of) {
       return as_number(std::max<std::int64_t>(of.job.allocation ? std::ssize(of.job.allocation->gpus) : 0,
                                               of.spec.request.gpus));
     }},
    {{"gpu_alloc galloc", 30}, [](const Subject& of) { return cards_of(of.job); }},
    {{"combined_resreq cresreq", 20}, requirements_text},
    {{"effective_resreq eresreq", 20}, requirements_text},

    {{"submit_time", 15}, [](const Subject& of) { return short_time(of.job.submitted); }},
    {{"specified_start_time sstart_time", 20},
     [](const Subject& of) { return if_known(of.spec.not_before, short_time); }},
    {{"start_time", 15}, [](const Subject& of) { return if_known(of.job.started, short_time); }},
    {{"finish_time", 16}, finish_time},
    {{"time_left", 11}, time_left},
    {{"%complete", 11}, share_of_limit_used},
    {{"pend_time", 11}, pending_seconds},
    {{"run_time", 15}, [](const Subject& of) { return fmt::format("{} second(s)", of.time_run().count()); }},
    {{"runtimelimit rtlimit", 12},
     [](const Subject& of) { return if_known(of.spec.time_limit, in_minutes); }},

    {{"cpu_used", 10}, cpu_seconds},
    {{"mem", 15},
     [](const Subject& of) {
       return if_known(of.runs() && of.job.summary ? of.job.summary->memory : std::nullopt, used_size);
     }},
    {{"max_mem", 15}, [](const Subject& of) { return if_known(peak_memory_of(of.job), used_size); }},
    {{"memlimit", 15}, [](const Subject& of) { return if_known(of.spec.memory_limit, limit_size); }},
    {{"nthreads", 10},
     [](const Subject& of) { return of.runs() && of.job.summary ? as_number(of.job.summary->threads) : ""; }},

    {{"sub_cwd", 10}, [](const Subject& of) { return of.spec.folder; }},
    {{"exec_cwd", 10}, [](const Subject& of) { return of.job.started ? of.spec.folder : ""; }},
    {{"input_file", 10},
     [](const Subject& of) { return of.spec.input ? path_of(OutputFile{*of.spec.input}, of) : ""; }},
    {{"output_file", 11}, [](const Subject& of) { return path_of(of.spec.output, of); }},
    {{"error_file", 10}, [](const Subject& of) { return path_of(of.spec.errors, of); }},

    {{"user_group ugroup", 15}, never_known},
    {{"application app", 13}, never_known},
    {{"service_class sla", 13}, never_known},
    {{"job_priority priority", 12},
     [](const Subject& of) { return as_number(std::int64_t{usual_priority} - of.spec.nice); }},
    {{"pre_exec_command pre_cmd", 16}, never_known},
    {{"post_exec_command post_cmd", 17}, never_known},
    {{"estimated_start_time estart_time", 20},
     [](const Subject& of) {
       return if_known(of.job.wait_reason ? of.job.wait_reason->expected_start : std::nullopt, short_time);
     }},
    {{"pids", 20}, never_known},
    {{"avg_mem", 15}, never_known},
    {{"swap", 15}, never_known},
    {{"swaplimit", 15}, never_known},
    {{"exec_home", 10}, never_known},
});

}  // namespace

std::vector<FieldName> job_field_names() {
  std::vector<FieldName> names(job_fields.size());
  std::ranges::transform(job_fields, names.begin(), &JobField::name);
  return names;
}

std::string job_field(std::size_t place, const Element& element) {
  return job_fields.at(place).value({element, *element.job, element.job->spec});
}

std::string slot_hosts(const JobRecord& job) {
  Words each;
  for (const auto& [host, slots] : slots_by_host(job)) each.insert(each.end(), slots, host);
  return fmt::to_string(fmt::join(each, ":"));
}

}  // namespace gpuq::lsf::query
