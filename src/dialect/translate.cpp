#include "dialect/translate.h"

#include <algorithm>

#include "dialect/continuation.h"
#include "dialect/lsf/translate.h"
#include "dialect/slurm/translate.h"
#include "dialect/spreading.h"
#include "os/file.h"
#include "syntax/amounts.h"

namespace gpuq {
namespace {

Draft native_draft(const Source& source, const JobOptions& options, std::string_view name) {
  auto draft = draft_for(source, "gpuq", name);
  draft.submission.spec.output = {options.array ? "gpuq-{array_id}_{task}.out" : "gpuq-{id}.out"};
  finish_draft(draft, options, source);
  settle_continuation(draft, source.script);
  auto& spec = draft.submission.spec;
  if (source.remarks.for_cluster) {
    spec.cluster.may_spread = !options.nodes && may_spread(draft.submission, 1);
    // Slurm would otherwise run it again after a node's failure.
    if (!spec.continuation) spec.rerun = Rerun::Never;
  } else if (options.nodes > 1) {
    draft.too_wide =
        fmt::format("the job asks for {} nodes, but gpuq runs it on one machine. Override it with --nodes=1.",
                    *options.nodes);
  }
  return draft;
}

// The program, looking past gpuq itself: "gmx" for `gpuq launch -n 2 gmx mdrun`, "farm" for `gpuq farm list`.
std::string name_of_command(const Words& command) {
  // The only values that the options of `launch` take are numbers.
  const auto is_program = [](const std::string& word) { return !word.starts_with('-') && !to_integer(word); };
  auto program = command.begin();
  while (Path(*program).filename() == "gpuq") {
    const auto verb = program + 1;
    if (verb == command.end() || !is_program(*verb)) break;
    program = std::find_if(verb + 1, command.end(), is_program);
    if ((*verb != "launch" && *verb != "stage") || program == command.end()) return *verb;
  }
  return Path(*program).filename();
}

}  // namespace

Draft translate_script(Source source) {
  const auto& script = source.script;
  if (trim(script.text).empty()) fail("{} is empty", script.path.empty() ? "the script" : script.path);
  if (!find_directives(script, "SBATCH").empty()) return slurm::translate(std::move(source), {}).draft;
  if (!find_directives(script, "BSUB").empty()) return lsf::translate_batch(std::move(source));

  notice_unread_directives(script, "GPUQ", source.remarks);
  const auto options = overlay(read_gpuq_lines(script, source.remarks), source.overrides);
  return native_draft(source, options, "stdin");
}

Draft translate_command(const Source& source) {
  auto draft = native_draft(source, source.overrides, name_of_command(source.arguments));
  draft.submission.spec.command = as_label(shell_join(source.arguments));
  return draft;
}

}  // namespace gpuq
