// What users write for Slurm's commands.

#include "dialect/slurm/dates.h"
#include "dialect/slurm/dependencies.h"
#include "dialect/slurm/option_variables.h"
#include "dialect/slurm/query/layout.h"
#include "dialect/slurm/query/states.h"
#include "dialect/slurm/task_binding.h"
#include "dialect/slurm/task_programs.h"
#include "dialect/slurm/translate.h"
#include "fuzz/drafts.h"
#include "syntax/amounts.h"
#include "syntax/host_list.h"

namespace gpuq::fuzz {
namespace {

template <bool ForCluster>
void sbatch_script(std::string_view text) {
  check_draft(
      slurm::translate({.script = make_script("job.sh", text), .remarks = {.for_cluster = ForCluster}}, {})
          .draft);
}

void srun_line(std::string_view text) {
  auto call = slurm::read_invocation(slurm::Command::Srun, words_between(text, ' '));
  step::Plan plan;
  plan.tasks = 4;
  slurm::read_cpu_bind(call.job, call.remarks);
  slurm::apply_gpu_bind(call.job, 4, plan, call.remarks);
  if (!call.operands.empty()) check_draft(slurm::translate_program(call, call.operands).draft);
}

void sbatch_variables(std::string_view text) {
  os::Environment environment;
  for (const auto& line : words_between(text, '\n'))
    environment[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  Remarks remarks;
  for (const auto command : {slurm::Command::Sbatch, slurm::Command::Srun, slurm::Command::Salloc})
    slurm::with_settings({}, slurm::settings_from_variables(command, environment, remarks), remarks);
}

void multi_program(std::string_view text) {
  const auto programs = slurm::task_programs({.operands = {put("programs", text)}}, 4);
  require(programs.size() == 4 && std::ranges::count(programs, Words()) == 0, "each task has a program");
}

void slurm_date(std::string_view text) {
  const Time now{Seconds(1'774'745'000)};  // Shortly before the clocks go forward.
  for (const auto towards : {slurm::Towards::Future, slurm::Towards::Past}) {
    if (const auto time = slurm::read_date(text, now, towards)) format_time(*time);
  }
}

void slurm_dependency(std::string_view text) {
  const auto read = slurm::parse_dependencies(text);
  require_success("dependencies read as they are written", [&] {
    require(slurm::parse_dependencies(slurm::dependency_text(read)) == read, "they stay the same");
  });
}

void host_list(std::string_view text) {
  succeeds([&] { counts_by_host(text); });
  const auto hosts = expand_hosts(text);
  compress_hosts(hosts, true);
  require_success("a host list reads as it is written",
                  [&] { require(expand_hosts(compress_hosts(hosts, false)) == hosts, "it stays the same"); });
}

void listing_format(std::string_view text) {
  using namespace slurm::query;
  const std::vector<FieldName> names{{"JobID", 'i', "JOBID", -12}, {"Name", 'j', "NAME", 10}, {"State", 'T'}};
  const auto print = [](const Layout& layout) {
    layout.heading();
    layout.line(std::vector<Value>(layout.columns.size(), users_text("水 |\n")));
  };
  succeeds([&] { print(named_layout(text, names)); });
  succeeds([&] { print(table_layout(text, names, {.delimited = text.size() % 2 == 0})); });
  succeeds([&] { sort_keys(text, names); });
  succeeds([&] { parse_states(comma_list(text)); });
  print(letter_layout(text, names));
}

}  // namespace

Target sbatch_target() {
  return {"sbatch",
          {{"script", sbatch_script<false>},
           {"cluster", sbatch_script<true>},
           {"srun", srun_line},
           {"variables", sbatch_variables},
           {"multi-prog", multi_program},
           {"date", slurm_date},
           {"dependency", slurm_dependency},
           {"hosts", host_list},
           {"format", listing_format}}};
}

}  // namespace gpuq::fuzz
