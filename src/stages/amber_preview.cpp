#include "stages/amber_preview.h"

#include <algorithm>
#include <climits>
#include <set>

#include "md/amber_course.h"
#include "md/command.h"
#include "md/engine_processes.h"
#include "md/phrases.h"
#include "os/error.h"
#include "stages/script_stages.h"
#include "syntax/directives.h"

namespace gpuq::stages {
namespace {

bool is_spelt_out(std::string_view word) {
  return word.find_first_of("$`*?~") == std::string_view::npos;
}

// Follows a script line by line, for as long as it is certain where the script is and what it has set.
class AmberPreview {
 public:
  explicit AmberPreview(const Path& folder) : first_folder_(folder), folder_(folder) {}

  bool is_lost() const { return is_lost_; }

  std::optional<std::string> refusal_of(const std::string& line) {
    const bool uncut = md::mentions(line, {md::amber::uncut_variable});
    if (follows_move(md::words_in(line))) return std::nullopt;
    auto runs = stages_in(line).empty() ? std::vector<md::Invocation>{} : md::invocations_in(line, folder_);
    std::erase_if(runs, [](const md::Invocation& run) { return run.engine != "amber"; });
    if (runs.size() != 1 || line.find_first_of(";|") < line.find(runs[0].command[0]) ||
        md::mentions(line, {"&&"})) {
      is_lost_ = uncut;
      other_lines_ += line + '\n';
      return std::nullopt;
    }
    const auto& command = runs[0].command;
    try {
      if (is_spelt_out(md::amber::file_for(command, "-r"))) md::amber::vet_command(command, folder_);
    } catch (const Error& error) {
      return error.what();
    }
    return uncut ? std::nullopt : refusal_of_input(command);
  }

 private:
  bool follows_move(const std::vector<std::string_view>& words) {
    if (std::ranges::none_of(words, [](std::string_view word) {
          return word == "cd" || word == "(cd" || word.ends_with(";cd") || word.ends_with("pushd");
        }))
      return false;
    const bool is_plain = words[0] == "cd" && (words.size() == 2 || (words.size() > 2 && words[2] == "||"));
    if (is_plain && is_spelt_out(words[1]) && folder_.native().size() + words[1].size() < PATH_MAX)
      folder_ /= words[1];
    else if (is_plain && md::mentions(words[1], {"SLURM_SUBMIT_DIR", "LS_SUBCWD"}) &&
             !md::mentions(words[1], {"/"}))
      folder_ = first_folder_;
    else
      is_lost_ = true;
    return true;
  }

  // An input that another line names may be written by it.
  std::optional<std::string> refusal_of_input(const Words& command) try {
    const auto input = md::flag_value(command, {"-i"});
    if (!input || !is_spelt_out(*input) || !is_regular_file(folder_ / *input) ||
        !seen_inputs_.insert({canonical(folder_), canonical(folder_ / *input)}).second ||
        md::mentions(other_lines_, {Path(*input).filename().native()}))
      return std::nullopt;
    return md::amber::refusal_to_cut(md::amber::read_mdin(folder_ / *input), folder_);
  } catch (const std::exception&) {
    return std::nullopt;  // Such as for restraints that have yet to be made.
  }

  Path first_folder_;
  Path folder_;
  std::string other_lines_;
  std::set<std::pair<Path, Path>> seen_inputs_;  // Each with the folder that it was run in.
  bool is_lost_ = false;
};

}  // namespace

std::optional<ForeseenRefusal> foreseen_amber_refusal(const Submission& submission) {
  const auto& payload = submission.payload;
  if (payload.environment.contains(md::amber::uncut_variable)) return std::nullopt;
  const auto script = payload.script.empty() ? shell_join(payload.arguments) : payload.script;
  AmberPreview preview(submission.spec.folder);
  std::string line;
  std::size_t first = 0;
  for (const auto& [number, text] : own_lines(script)) {
    if (line.empty()) first = number;
    if (trim(text).starts_with('#')) continue;
    line += text;
    if (line.ends_with('\\')) {
      line.back() = ' ';
      continue;
    }
    if (auto cause = preview.refusal_of(line)) return ForeseenRefusal{first, *std::move(cause)};
    if (preview.is_lost()) break;
    line.clear();
  }
  return std::nullopt;
}

}  // namespace gpuq::stages
