#include "dialect/translate.h"

#include "dialect/continuation.h"
#include "dialect/lsf/translate.h"
#include "dialect/slurm/translate.h"
#include "dialect/spreading.h"
#include "os/file.h"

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
  auto draft = native_draft(source, source.overrides, Path(source.arguments.at(0)).filename().native());
  draft.submission.spec.command = as_label(shell_join(source.arguments));
  return draft;
}

}  // namespace gpuq
