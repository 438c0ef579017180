#include "dialect/slips.h"

#include <algorithm>

#include "dialect/device_warning.h"
#include "os/file.h"

namespace gpuq {
namespace {

// `python3 -u run.py`, `mpirun -n 2 ./wrapper`. Later words are data, as a rule.
constexpr std::size_t words_that_may_be_scripts = 4;

std::optional<Script> script_in_place(const Path& folder, const std::string& word) {
  const auto file = folder / word;
  std::error_code no_such_file;
  if (!is_regular_file(file, no_such_file) || std::cmp_greater(file_size(file), max_script_size))
    return std::nullopt;
  auto text = os::try_read_file(file).value_or("");
  if (!text.starts_with("#") && file.extension() != ".py" && file.extension() != ".sh") return std::nullopt;
  return Script{word, std::move(text)};
}

}  // namespace

void notice_misspelt_directives(const Script& script, Remarks& remarks) {
  const Words markers{"#SBATCH", "#BSUB", "#GPUQ"};
  for (const auto& [number, text] : own_lines(script.text)) {
    const auto word = text.substr(0, text.find_first_of(" \t"));
    const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
    const bool looks_like_one = word.size() >= 4 && trim(text.substr(word.size())).starts_with('-') &&
                                std::ranges::none_of(word, is_lower);
    const bool is_meant_so =
        word.starts_with("##") || word == "#PBS" || word == "#MSUB" || std::ranges::count(markers, word) > 0;
    if (!looks_like_one || is_meant_so) continue;
    if (const auto hint = did_you_mean(word, markers); !hint.empty()) {
      remarks.notice(fmt::format("{}: {} is not a directive, so the line is not read.{}",
                                 script.place(number), word, hint));
    }
  }
}

void remark_on_scripts_in(const Words& command, Draft& draft) {
  for (std::size_t at = 0; at < std::min(command.size(), words_that_may_be_scripts); ++at) {
    const auto script = script_in_place(draft.submission.spec.folder, command[at]);
    if (!script) continue;
    const auto is_directive = [](const Line& line) {
      return after_marker(line.text, "SBATCH") || after_marker(line.text, "BSUB") ||
             after_marker(line.text, "GPUQ");
    };
    if (std::ranges::any_of(own_lines(script->text), is_directive)) {
      draft.notices.push_back(fmt::format(
          "the directives in {0} are not read, because it is part of a command; submit {0} itself",
          script->path));
    }
    if (const auto line = line_that_picks_devices(script->text))
      draft.warnings.push_back(device_warning(script->place(*line)));
  }
}

void notice_gpus_among_arguments(Draft& draft) {
  if (draft.submission.spec.request.gpus > 0) return;
  for (const auto& word : draft.submission.payload.arguments) {
    if (word != "--gpus" && !word.starts_with("--gpus=") && !word.starts_with("--gres=gpu")) continue;
    draft.notices.push_back(fmt::format(
        "the job asks for no GPU: {} goes to its program, since it comes after that program's name", word));
    return;
  }
}

}  // namespace gpuq
