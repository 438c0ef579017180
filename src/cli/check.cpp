#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/usage.h"
#include "dialect/submit.h"
#include "dialect/translate.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/table.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

constexpr Usage check_usage{
    "check [--json] SCRIPT",
    "Reads a script of any dialect and shows what it asks of each node, without submitting it or looking at\n"
    "the machine. Exits with 0 if the script is understood. SCRIPT may be - for standard input.",
    "gpuq check md.sh"};

void print_what_is_asked(const Submission& submission) {
  const auto& spec = submission.spec;
  const auto& request = spec.request;
  std::vector<Row> rows{{"Dialect", spec.dialect}, {"Name", spec.name}, {"GPUs", gpus_asked_figure(request)}};
  if (!request.gpu_type.empty()) rows.push_back({"GPU type", request.gpu_type});
  if (request.gpu_memory) rows.push_back({"GPU memory", format_size(*request.gpu_memory)});
  if (request.gpus > 1) rows.push_back({"Links", std::string(name_of(request.links))});
  if (spec.mps) rows.push_back({"MPS", "yes"});
  rows.push_back({"CPUs", request.cpus ? std::to_string(*request.cpus) : "default"});
  rows.push_back({"Memory", request.memory ? format_size(*request.memory) : "default"});
  if (spec.memory_limit) rows.push_back({"Memory limit", format_size(*spec.memory_limit)});
  rows.push_back({"Time limit", spec.time_limit ? format_duration(*spec.time_limit) : "none"});
  if (spec.continuation) rows.push_back({"Continued", "yes"});
  if (request.whole_machine) rows.push_back({"Exclusive", "yes"});
  if (submission.array) rows.push_back({"Array", format_indices(*submission.array)});
  fmt::print("{}", format_table({}, rows));
}

}  // namespace

int check(const Words& words) {
  bool json = false;
  const auto operands = parse_arguments(check_usage, {json_flag(json)}, words);
  if (operands.size() != 1) fail_usage(check_usage, "name one script");

  auto draft = translate_script({operands[0] == "-" ? read_script_from_stdin() : read_script(operands[0])});
  if (!draft.too_wide.empty()) draft.warnings.push_back(draft.too_wide);
  const auto& spec = draft.submission.spec;
  if (json) {
    print_json({{"dialect", spec.dialect},
                {"gpus", spec.request.gpus},
                {"gpu_share", share_as_ratio(spec.request.card_parts)},
                {"cpus", spec.request.cpus},
                {"notices", all_remarks(draft)}});
  } else {
    tell_all("gpuq", "notice", draft.notices);
    tell_all("gpuq", "warning", draft.warnings);
    print_what_is_asked(draft.submission);
  }
  return 0;
}

}  // namespace gpuq::cli
