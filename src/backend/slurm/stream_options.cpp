#include "backend/slurm/stream_options.h"

#include <algorithm>
#include <map>

#include "job/pattern.h"

namespace gpuq::cluster {
namespace {

// Nothing if the pattern has a gap for which Slurm has no letter, or a backslash, which turns its letters
// off.
std::optional<std::string> with_slurms_letters(std::string_view pattern, const Submission& submission) {
  const std::map<std::string_view, std::string_view> letters{
      {"{id}", "%j"},   {"{array_id}", "%A"}, {"{task}", submission.array ? "%a" : "0"},
      {"{host}", "%N"}, {"{name}", "%x"},     {"{{", "{"},
      {"}}", "}"},      {"%", "%%"}};
  std::string name;
  while (!pattern.empty()) {
    const auto known =
        std::ranges::find_if(letters, [&](const auto& letter) { return pattern.starts_with(letter.first); });
    if (known == letters.end() && pattern.find_first_of("{}\\") == 0) return std::nullopt;
    name += known != letters.end() ? known->second : pattern.substr(0, 1);
    pattern.remove_prefix(known != letters.end() ? known->first.size() : 1);
  }
  return name;
}

// Slurm fails a job without a word if it cannot open a file, so the folder must be there already.
std::optional<std::string> slurms_name_for(const OutputFile& file, const Submission& submission) {
  const auto& spec = submission.spec;
  const auto pattern = Path(literal_pattern(spec.folder)) / file.pattern;
  std::error_code missing;
  if (!spec.own_folder.empty() || pattern == "/dev/null" || !is_directory(pattern.parent_path(), missing))
    return std::nullopt;
  if (spec.name.find('/') != std::string::npos && file.pattern.find("{name}") != std::string::npos)
    return std::nullopt;
  return with_slurms_letters(pattern.native(), submission);
}

}  // namespace

Words stream_options(const Submission& submission, const Path& fallback) {
  const auto& spec = submission.spec;
  const auto spare = with_slurms_letters(literal_pattern(fallback.native()) + "/slurm-{id}.out", submission)
                         .value_or("/dev/null");
  return {"--open-mode=append", "--output=" + slurms_name_for(spec.output, submission).value_or(spare),
          "--error=" + slurms_name_for(spec.errors.value_or(spec.output), submission).value_or(spare)};
}

}  // namespace gpuq::cluster
