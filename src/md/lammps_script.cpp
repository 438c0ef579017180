#include "md/lammps_script.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <limits>

#include "md/lammps_words.h"
#include "md/log_line.h"
#include "md/phrases.h"
#include "os/error.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::md::lammps {
namespace {

// Each branch of an `if` counts as one.
constexpr std::size_t most_trial_scripts = 2000;

std::string trial_script_name(std::size_t script) {
  return fmt::format("{}{}.lmp", own_trial_file, script);
}

void refuse_unsafe_command(const Words& words) {
  const auto& name = words[0];
  const auto word = [&](std::size_t at) { return at < words.size() ? unquoted(words[at]) : ""; };
  if (mentions(name, {"$"})) fail("a variable decides which command this is");
  if (name == "partition") fail("it is for several runs");
  if (name == "shell") fail("a shell command may change any file");
  if (is_among(name, {"python", "plugin", "mdi", "geturl", "message", "server", "cmd"}) ||
      (name == "variable" && word(2) == "python") || (name == "pair_style" && word(1) == "python") ||
      (name == "fix" && word(3).starts_with("python")))
    fail("it runs other code, which may change any file");
  if (name == "fix" && is_among(word(3), {"plumed", "colvars", "atc"}))
    fail("the input of fix {} may write to any file", word(3));
  if (name == "fix" && is_among(word(3), {"imd", "ipi"})) fail("it waits for another program");
  if (is_among(name, {"rerun", "neb", "neb/spin", "prd", "tad", "hyper"}) || name.starts_with("temper"))
    fail("{} is no plain run", name);
}

// As far as is known. Another output is taken for an input if it exists, and then written to as a copy.
bool names_output(const Words& words, std::size_t at) {
  const auto& name = words[0];
  if (is_among(name, {"write_data", "write_restart", "write_coeff"})) return at == 1;
  if (name == "restart") return at == 2 || (at == 3 && !is_among(words[at], {"fileper", "nfile"}));
  if (name == "dump") return at == 5;
  if (name == "write_dump") return at == 3;
  if (name == "fix" && at > 3 && words[3].starts_with("reax"))
    return at == (mentions(words[3], {"species"}) ? 7U : 5U) || words[at - 1] == "position";
  const bool reports = is_among(name, {"print", "info", "balance"}) ||
                       (name == "fix" && at > 3 && (words[3].starts_with("ave/") || words[3] == "print"));
  return reports && is_among(words[at - 1], {"file", "append", "overwrite", "out"}) && at > 1;
}

// A style such as temp/com looks like a path where there is a folder `temp`.
bool may_name_style(const Words& words, std::size_t at) {
  return words[0].ends_with("_style") || words[0].ends_with("_coeff") || words[0] == "pair_modify" ||
         (at == 3 && is_among(words[0], {"fix", "compute", "dump"}));
}

// Goes through the input in the order of its first execution, taking every branch.
class ScriptWalk {
 public:
  ScriptWalk(const std::map<std::string, Words>& given, TrialFiles& files) : files_(files) {
    for (const auto& [name, values] : given) {
      Words definition{"variable", name, "index"};
      definition.insert(definition.end(), values.begin(), values.end());
      variables_.define(definition, true);
    }
  }

  std::vector<ScriptLine> from(const std::string& file) && {
    open_file(file, true);
    while (!agenda_.empty()) {
      step_ = std::move(agenda_.front());
      agenda_.pop_front();
      ScriptLine line{.place = fmt::format("{}, line {}", printable(step_.file), step_.statement.line),
                      .script = step_.script};
      try {
        rewrite(words_of(variables_.with_constants(step_.statement.text)), line);
      } catch (const Error& error) {
        line.text = step_.statement.text;
        line.refusal = error.what();
      }
      lines_.push_back(std::move(line));
    }
    return std::move(lines_);
  }

 private:
  struct Step {
    Statement statement{};
    std::string file{};
    std::size_t script = 0;
    bool certain = true;
    bool in_branch = false;  // Directly, and so in a script that the user does not have.
  };

  // Makes them the next steps, as a script of their own, and gives the command that includes it.
  std::string open(const std::vector<Statement>& statements, Step model) {
    if (scripts_ == most_trial_scripts) fail("it includes too many files, or itself");
    model.script = scripts_++;
    lines_.push_back({.script = model.script});
    std::vector<Step> steps(statements.size(), model);
    for (std::size_t at = 0; at < steps.size(); ++at) steps[at].statement = statements[at];
    agenda_.insert(agenda_.begin(), steps.begin(), steps.end());
    return "include " + trial_script_name(model.script);
  }

  std::string open_file(const std::string& file, bool certain) {
    if (files_.is_output(file)) fail("it includes a file that the run itself writes");
    return open(statements_in(files_.script(file)), {.file = file, .certain = certain});
  }

  void rewrite(Words words, ScriptLine& line) {
    if (words.empty()) return;
    const auto name = words[0] = unquoted(words[0]);
    // A trial's folder is flat and new, so there is nothing to make or to clear away.
    if (name == "shell" && words.size() > 1 &&
        is_among(word_at(unquoted(words[1]), 0), {"mkdir", "rm", "rmdir"}))
      return;
    if (name == "log" && words.size() > 1) files_.output(variables_.with_first_values(unquoted(words[1])));
    if (name == "log" || name == "timer") return;
    refuse_unsafe_command(words);
    if (name == "include" && words.size() > 1) {
      const auto file = known_name(words[1]);
      line.text = is_excusably_absent(file) ? fmt::format("include {}", absent_trial_file)
                                            : open_file(file, step_.certain);
      return;
    }
    if (name == "if") {
      move_branches(words);
    } else if (name == "jump") {
      if (step_.in_branch) fail("it jumps from an `if` within an `if`");
      keep_jump_in_file(words);
    } else if (name == "variable") {
      if (words.size() > 3 && words[2].ends_with("file")) words[3] = files_.input(known_name(words[3]));
      variables_.define(words, step_.certain);
    } else if (name == "run" && words.size() > 1) {
      // Commands can follow `every`.
      words.erase(std::ranges::find(words, "every"), words.end());
      line.steps =
          real_in(variables_.with_first_values(words[1])).value_or(std::numeric_limits<double>::infinity());
      line.is_stage = line.steps > 0;
      move_files(words);
    } else {
      line.is_stage = name == "minimize";
      move_files(words);
    }
    line.text = fmt::to_string(fmt::join(words, " "));
  }

  // One input often serves for the first run and for restarts, and only LAMMPS knows which way it goes.
  bool is_excusably_absent(const std::string& file) const {
    return (!step_.certain || has_jumped_) && !files_.has(file) && !files_.is_output(file);
  }

  void keep_jump_in_file(Words& words) {
    has_jumped_ = true;
    if (words.size() < 2) return;
    const auto target = known_name(words[1]);
    std::error_code missing;
    if (target != "SELF" && !equivalent(files_.path_of(target), files_.path_of(step_.file), missing))
      fail("it jumps to another file; use `include`");
    words[1] = "SELF";
  }

  // Each command becomes a script, to be rewritten like any other. The last goes on the agenda first.
  void move_branches(Words& words) {
    for (auto at = words.size() - 1; at > 2; --at) {
      if (is_among(words[at], {"else", "elif"}) || words[at - 1] == "elif") continue;
      auto command = words_of(variables_.with_constants(unquoted(words[at])));
      if (!command.empty() && command[0] == "jump" && !step_.in_branch) {
        keep_jump_in_file(command);
        words[at] = fmt::format("\"{}\"", fmt::join(command, " "));
        continue;
      }
      auto statements = statements_in(unquoted(words[at]));
      for (auto& statement : statements) statement.line = step_.statement.line;
      words[at] =
          fmt::format("\"{}\"", open(statements, {.file = step_.file, .certain = false, .in_branch = true}));
    }
  }

  std::string known_name(const std::string& word) const {
    auto name = variables_.with_first_values(unquoted(word));
    if (mentions(name, {"$"}))
      fail("only LAMMPS can tell which file {} is; give the variable by -var", printable(word));
    return name;
  }

  // `read_restart run.*` takes the highest step.
  std::string latest_restart(const std::string& pattern) const {
    const auto star = pattern.find('*');
    if (star == std::string::npos || files_.is_output(pattern)) return pattern;
    const auto before = Path(pattern.substr(0, star) + "0").filename().native().size() - 1;
    const auto with_step = [&](std::int64_t step) {
      return std::string(pattern).replace(star, 1, std::to_string(step));
    };
    std::int64_t latest = -1;
    std::error_code missing;
    for (const auto& entry :
         std::filesystem::directory_iterator(files_.path_of(pattern).parent_path(), missing)) {
      const auto name = entry.path().filename().native();
      const auto digits = name.substr(std::min(before, name.size()));
      const auto step = to_integer(digits.substr(0, digits.find_first_not_of("0123456789")));
      if (step > latest && files_.has(with_step(*step))) latest = *step;
    }
    return latest < 0 ? pattern : with_step(latest);
  }

  // Any word may be a file, since every style has its own syntax.
  void move_files(Words& words) {
    for (std::size_t at = 1; at < words.size(); ++at) {
      if (const auto moved = moved_file(words, at); moved && moved != unquoted(words[at])) words[at] = *moved;
    }
  }

  // Nothing if that word names no file.
  std::optional<std::string> moved_file(const Words& words, std::size_t at) {
    const auto word = unquoted(words[at]);
    const auto name = variables_.with_first_values(word);
    if (names_output(words, at)) return files_.output(name);
    if (at == 1 && is_among(words[0], {"read_data", "read_restart", "read_dump"})) {
      const auto file = latest_restart(known_name(word));
      return is_excusably_absent(file) ? absent_trial_file : files_.input(file);
    }
    const bool is_message =
        (words[0] == "print" && at == 1) || (words[0] == "fix" && at == 5 && words[3] == "print");
    if ((is_message && word != words[at]) || (words[0] == "read_dump" && at == 2)) return std::nullopt;
    if (files_.has(name) || files_.is_output(name)) return files_.input(name);
    if (variables_.might_hide_path(word))
      fail("only LAMMPS can tell what {} is, and it may be a path; give the variable by -var",
           printable(word));
    if (leaves_folder(name) || (is_in_subfolder(name) && !may_name_style(words, at)))
      return files_.output(name);
    return std::nullopt;
  }

  bool is_in_subfolder(const std::string& name) const {
    std::error_code missing;
    return mentions(name, {"/"}) && is_directory(files_.path_of(name).parent_path(), missing);
  }

  TrialFiles& files_;
  Variables variables_;
  std::deque<Step> agenda_;
  Step step_;
  std::size_t scripts_ = 0;
  bool has_jumped_ = false;
  std::vector<ScriptLine> lines_;
};

}  // namespace

TrialScript::TrialScript(const std::string& file, const std::map<std::string, Words>& variables,
                         TrialFiles& files)
    : lines_(ScriptWalk(variables, files).from(file)) {
  // Production is the longest run as a rule, and the last of equals.
  const auto longest = std::ranges::max_element(lines_.rbegin(), lines_.rend(), {}, &ScriptLine::steps);
  const bool runs = longest->steps > 0;
  timed_ = runs ? static_cast<std::size_t>(lines_.rend() - longest) - 1 : lines_.size();
  for (std::size_t at = 0; at < timed_; ++at) {
    const auto& line = lines_[at];
    if (line.refusal.empty()) continue;
    fail("{}: cannot try `{}`: {}. Tune a copy of the input without that.", line.place,
         printable(excerpt(line.text)), line.refusal);
  }
  if (!runs) fail("{} has no `run` of one step or more, so there are no dynamics to time", printable(file));
}

std::size_t TrialScript::stages_before_timed() const {
  return std::ranges::count_if(lines_.begin(), lines_.begin() + static_cast<std::ptrdiff_t>(timed_),
                               &ScriptLine::is_stage);
}

// The timer takes whole seconds.
std::map<std::string, std::string> TrialScript::texts(std::chrono::milliseconds length) const {
  const auto seconds = std::chrono::ceil<Seconds>(length).count();
  const auto each_earlier = std::max<std::int64_t>(
      1, seconds / 2 / std::max<std::int64_t>(1, static_cast<std::int64_t>(stages_before_timed())));
  // A box that is deformed at a rate would vanish over more steps.
  const bool may_lengthen = !says(" deform ");
  std::map<std::string, std::string> texts;
  for (std::size_t at = 0; at < lines_.size(); ++at) {
    const auto& line = lines_[at];
    auto& text = texts[trial_script_name(line.script)];
    if (!line.refusal.empty()) {
      text += "quit\n";
    } else if (at == timed_) {
      text +=
          fmt::format("timer timeout {}\n{}\nquit\n", seconds, may_lengthen ? "run 1000000000" : line.text);
    } else if (line.is_stage) {
      text += fmt::format("timer timeout {}\n{}\ntimer timeout off\n", each_earlier, line.text);
    } else if (!line.text.empty()) {
      text += line.text + '\n';
    }
  }
  return texts;
}

Words TrialScript::notes() const {
  if (std::ranges::count_if(lines_, &ScriptLine::is_stage) == 1) return {};
  return {fmt::format("Trials time the longest run ({}){}.", lines_[timed_].place,
                      stages_before_timed() > 0 ? ", and cut the stages before it short" : "")};
}

bool TrialScript::says(std::string_view phrase) const {
  return std::ranges::any_of(lines_,
                             [&](const ScriptLine& line) { return mentions(line.text + ' ', {phrase}); });
}

}  // namespace gpuq::md::lammps
