#include "dialect/sbatch_script/lsf_reading.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/slurm/dependency_argument.h"
#include "dialect/exports.h"
#include "dialect/lsf/cluster_request.h"
#include "dialect/lsf/labels.h"
#include "dialect/lsf/translate.h"

namespace gpuq {
namespace {

std::string as_written(const lsf::GivenOption& option) {
  return fmt::format("-{}{}{}", option.row->name, option.value.empty() ? "" : " ",
                     option.value.empty() ? "" : shell_quote(option.value));
}

// Gives the last one's value.
std::optional<std::string> take_option(lsf::GivenOptions& options, std::string_view name) {
  std::optional<std::string> value;
  std::erase_if(options, [&](const lsf::GivenOption& option) {
    if (option.row->name == name) value = option.value;
    return option.row->name == name;
  });
  return value;
}

void comment_out_the_rest(lsf::GivenOptions& options, Words& comments) {
  std::erase_if(options, [&](const lsf::GivenOption& option) {
    const auto& row = *option.row;
    if (row.name.starts_with('I'))
      comments.push_back(fmt::format("{} has no equivalent in a script; give these options to `srun --pty`",
                                     as_written(option)));
    else if (row.name == "L")
      comments.push_back(
          fmt::format("for {}, make the first line `#!{} -l`", as_written(option), option.value));
    else if (row.name == "G")
      comments.push_back(
          fmt::format("{} is left out; the site may have an --account for that group", as_written(option)));
    else if (row.support == Support::Refused || (row.support == Support::Noticed && row.set == nullptr))
      comments.push_back(fmt::format("{} has no equivalent", as_written(option)));
    else
      return false;
    return true;
  });
}

// A job that ran without waiting would do more harm than one that waits for a person.
void add_dependency(const std::string& text, Submission& submission, Words& comments) {
  const auto prerequisite = lsf::without_counts_of_all(lsf::read_prerequisite(text));
  try {
    auto dependencies = lsf::by_numbers_alone(prerequisite);
    cluster::dependency_argument(dependencies);
    submission.spec.dependencies = std::move(dependencies);
    comments.emplace_back(
        "the numbers in --dependency are LSF's; Slurm takes a number that it does not know as met");
  } catch (const Error& error) {
    submission.hold = true;
    comments.push_back(
        fmt::format("-w {} has no equivalent, so the job is held: {}", shell_quote(text), error.what()));
  }
}

void add_exports(const std::string& list, Words& slurm_options, Words& comments) {
  Words kept;
  for (const auto& written : export_items(list, "-env")) {
    const std::string item(trim(written));
    if (item.starts_with('~'))
      comments.push_back(fmt::format("Slurm cannot leave one variable out; `unset {}` does", item.substr(1)));
    else if (lower_case(item) == "all")
      kept.emplace(kept.begin(), "ALL");
    else if (lower_case(item) != "none")
      kept.push_back(item);
  }
  if (kept != Words{"ALL"})
    slurm_options.push_back(kept.empty() ? "--export=NONE"
                                         : fmt::format("--export={}", fmt::join(kept, ",")));
}

// A time of day means the next one, whenever the script is submitted.
void keep_time_of_day(const lsf::GivenOptions& options, Words& slurm_options) {
  const auto begin =
      std::ranges::find(options, "b", [](const lsf::GivenOption& option) { return option.row->name; });
  if (begin == options.end()) return;
  const auto parts = split(begin->value, ':');
  if (parts.size() == 2) slurm_options.push_back(fmt::format("--begin={:0>2}:{:0>2}", parts[0], parts[1]));
}

}  // namespace

Draft read_for_sbatch(Source source, const LsfSettings& site, Words& comments) {
  auto options = lsf::directive_options(source.script, source.remarks);
  comment_out_the_rest(options, comments);
  const auto prerequisite = take_option(options, "w");
  const auto exports = take_option(options, "env");
  auto draft = lsf::translate(std::move(source), options, {}, site).draft;

  auto& submission = draft.submission;
  auto& slurm_options = submission.spec.cluster.slurm_options;
  if (prerequisite && submission.spec.dependencies.empty())
    add_dependency(*prerequisite, submission, comments);
  if (exports) add_exports(*exports, slurm_options, comments);
  keep_time_of_day(options, slurm_options);
  if (draft.wait) slurm_options.emplace_back("--wait");
  const auto& labels = submission.spec.labels;
  if (labels.contains(lsf::label::description))
    slurm_options.push_back("--comment=" + labels.at(lsf::label::description));
  if (labels.contains(lsf::label::job_group))
    comments.push_back(fmt::format("-g {} has no equivalent", shell_quote(labels.at(lsf::label::job_group))));
  return draft;
}

}  // namespace gpuq
