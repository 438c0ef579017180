#include "backend/slurm/stream_options.h"

#include "backend/slurm/sbatch_options.h"
#include "job/pattern.h"

namespace gpuq::cluster {
namespace {

// Slurm fails a job without a word if it cannot open a file, so the folder must be there already.
std::optional<std::string> slurms_name_for(const OutputFile& file, const Submission& submission) {
  const auto& spec = submission.spec;
  const auto pattern = Path(literal_pattern(spec.folder)) / file.pattern;
  std::error_code missing;
  if (!spec.own_folder.empty() || pattern == "/dev/null" || !is_directory(pattern.parent_path(), missing))
    return std::nullopt;
  if (spec.name.find('/') != std::string::npos && file.pattern.find("{name}") != std::string::npos)
    return std::nullopt;
  return file_argument(pattern.native(), submission.array.has_value());
}

}  // namespace

Words stream_options(const Submission& submission, const Path& fallback) {
  const auto& spec = submission.spec;
  const auto spare =
      file_argument(literal_pattern(fallback.native()) + "/slurm-{id}.out", submission.array.has_value())
          .value_or("/dev/null");
  return {"--open-mode=append", "--output=" + slurms_name_for(spec.output, submission).value_or(spare),
          "--error=" + slurms_name_for(spec.errors.value_or(spec.output), submission).value_or(spare)};
}

}  // namespace gpuq::cluster
