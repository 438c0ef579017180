#include <algorithm>
#include <cctype>
#include <functional>

#include "backend/ownership.h"
#include "cli/commands.h"
#include "cli/job_operands.h"
#include "cli/page_output.h"
#include "cli/report_json.h"
#include "cli/segment_output.h"
#include "config/instance.h"
#include "config/settings_in_force.h"
#include "md/log_scanner.h"
#include "report/html/pages.h"
#include "report/report_text.h"
#include "syntax/job_refs.h"

namespace gpuq::cli {
namespace {

// A log with such a name is written ./12.
bool names_job(const std::string& operand) {
  return !operand.empty() && std::isdigit(static_cast<unsigned char>(operand[0])) != 0 &&
         operand.find_first_not_of("0123456789_[],-") == std::string::npos;
}

class JobReporter {
 public:
  // Of an array, one for each task that has started.
  std::vector<report::Report> reports_on(const JobRef& named) {
    auto jobs = find_jobs(*backend_, {named});
    const auto has_run = [](const JobRecord& job) { return job.started || report::has_segments(job); };
    if (std::ranges::any_of(jobs, has_run)) std::erase_if(jobs, std::not_fn(has_run));
    std::ranges::sort(jobs, {},
                      [](const JobRecord& job) { return job.array ? job.array->tasks.front() : 0; });
    std::vector<report::Report> reports;
    for (const auto& job : jobs) {
      require_sight_of(job, "report");
      reports.push_back(report_on(job));
    }
    return reports;
  }

 private:
  report::Report report_on(const JobRecord& job) {
    const auto machine = backend_->machine_of(report::in_latest_segment(job));
    if (report::has_segments(job))
      return report::report_on_segments(job, segment_histories(*backend_, job), machine, idle_,
                                        current_time());
    auto history = job.started ? backend_->history(job.id, job.token) : std::nullopt;
    return report::report_on_job(job, std::move(history).value_or(JobHistory()), machine, idle_,
                                 current_time());
  }

  std::unique_ptr<Backend> backend_ = open_backend();
  IdleRules idle_ = settings_in_force(Instance::from_environment()).idle;
};

std::vector<report::Report> reports_on(const Words& operands) {
  std::optional<JobReporter> reporter;  // A log needs no daemon.
  std::vector<report::Report> reports;
  for (const auto& operand : operands) {
    if (!names_job(operand)) {
      reports.push_back(report::report_on_log(operand, md::read_log(operand), current_time()));
      continue;
    }
    if (!reporter) reporter.emplace();
    std::ranges::move(reporter->reports_on(parse_job_ref(operand)), std::back_inserter(reports));
  }
  return reports;
}

}  // namespace

int report_command(const Words& words) {
  constexpr Usage usage{
      .synopsis = "report [OPTION...] JOB|LOG...",
      .about =
          "Says what a job achieved, why a GPU sat idle, and what to change. "
          "It also reads any log of Amber,\n"
          "GROMACS, LAMMPS, NAMD or OpenMM. Several jobs or logs, or the tasks of an array, are compared.",
      .examples =
          "gpuq report 12\ngpuq report md.log\n"
          "gpuq report 12 13 cpu/md.log\ngpuq report 12 --html report.html",
  };
  bool json = false;
  std::optional<Path> page;
  const auto operands = parse_arguments(usage, {json_flag(json), html_option(page)}, words);
  if (json && page) fail_usage(usage, "give either --json or --html");
  if (operands.empty() && page)
    fail_usage(usage, "name a job or a log as well as the page: gpuq report 12 --html report.html");
  if (operands.empty()) fail_usage(usage, "name a job by its number, or a log such as md.log");
  auto reports = reports_on(operands);
  if (page) {
    write_page(*page, reports.size() == 1 ? html::report_page(reports[0])
                                          : html::comparison_page(report::compare(std::move(reports))));
  } else if (reports.size() == 1) {
    json ? print_report_json(reports[0]) : fmt::print("{}", report_text(reports[0]));
  } else {
    const auto comparison = report::compare(std::move(reports));
    json ? print_comparison_json(comparison) : fmt::print("{}", comparison_text(comparison));
  }
  return 0;
}

}  // namespace gpuq::cli
