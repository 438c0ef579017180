#include "md/namd_script.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include "md/command.h"
#include "md/log_line.h"
#include "md/phrases.h"
#include "os/error.h"
#include "syntax/text.h"

namespace gpuq::md::namd {
namespace {

constexpr std::size_t most_sourced_files = 100;

// Both are multiples of any usual stepsPerCycle.
constexpr const char* endless_run = "run 50400000";
constexpr const char* short_minimisation = "minimize 240";

// The text between two of Tcl's separators or braces: a command, or a part of one such as a condition.
struct Piece {
  std::string text{};
  std::string end{};  // The separator or brace.
  int line = 0;
  int depth = 0;      // In braces.
  bool dead = false;  // Within `if {0} { }`.
  std::string file{};
  std::string copy{};  // The rewritten file that it belongs to.
};

std::size_t piece_length(std::string_view text) {
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto rest = text.substr(at);
    if (rest[0] == '\\')
      ++at;
    else if (rest[0] == '"')
      quoted = !quoted;
    else if (rest.starts_with("${"))
      at = std::min(text.find('}', at), text.size());
    else if (rest[0] == '\n' || (!quoted && mentions(";{}", {rest.substr(0, 1)})))
      return at;
  }
  return text.size();
}

bool opens_dead_block(const std::vector<Piece>& pieces) {
  const auto count = pieces.size();
  return count >= 3 && trim(pieces[count - 3].text) == "if" && trim(pieces[count - 2].text) == "0" &&
         trim(pieces[count - 1].text).empty();
}

std::vector<Piece> pieces_of(std::string_view text, Piece next, std::size_t& total) {
  std::vector<Piece> pieces;
  int live_depth = 0;
  for (next.line = 1; !text.empty();) {
    if (++total > most_trial_lines)
      fail("with {}, the scripts pass the limit of {} commands", printable(next.file), most_trial_lines);
    const bool is_comment =
        text.substr(std::min(text.find_first_not_of(" \t\r"), text.size())).starts_with('#');
    const auto length = is_comment ? std::min(text.find('\n'), text.size()) : piece_length(text);
    next.text = is_comment ? "" : text.substr(0, length);
    next.end = text.substr(length, 1);
    pieces.push_back(next);
    next.line += static_cast<int>(std::ranges::count(text.substr(0, length + 1), '\n'));
    text.remove_prefix(std::min(length + 1, text.size()));
    if (next.end == "{" && !next.dead && opens_dead_block(pieces)) {
      next.dead = true;
      live_depth = next.depth;
    }
    next.depth += static_cast<int>(next.end == "{") - static_cast<int>(next.end == "}");
    next.dead = next.dead && next.depth > live_depth;
  }
  return pieces;
}

void refuse_unsafe_tcl(std::string_view text) {
  for (auto command : split(text, '[')) {
    auto name = lower_case(word_at(command, 0));
    name.erase(0, name.find_first_not_of(":\""));
    name = name.substr(0, name.find_first_of("]\"="));
    if (is_among(name, {"exec",  "open",   "file",     "cd",     "cwd",    "eval",     "uplevel",
                        "subst", "load",   "package",  "interp", "socket", "rename",   "after",
                        "catch", "stdout", "coorfile", "python", "cv",     "dumpbench"}))
      fail("`{}` may reach any file", name);
    if (command.data() != text.data() && name != "expr" &&
        (name == "source" || name == "output" || mentions(name, {"$"})))
      fail("`{}` is within brackets", printable(name));
  }
}

std::string tcl_word(std::string_view text) {
  std::string word;
  for (const char letter : text) {
    if (mentions(" \t\"\\$[]{};#", {std::string_view(&letter, 1)})) word += '\\';
    word += letter;
  }
  return word;
}

// `[open NAME r]` and `[file exists NAME]` change nothing, so they may go to the user's own folder.
struct Looks {
  std::string redirected{};
  std::string rest{};  // The text without their commands' names.
};

Looks looks_in(std::string_view text, const Path& folder) {
  Looks looks;
  while (!text.empty()) {
    const auto end = text.starts_with('[') ? text.find_first_of("[]", 1) : std::string_view::npos;
    const auto inner = end != std::string_view::npos && text[end] == ']' ? text.substr(1, end - 1) : "";
    const auto count = count_words(inner);
    const bool reads = word_at(inner, 0) == "open" &&
                       (count == 2 || (count == 3 && is_among(word_at(inner, 2), {"r", "\"r\""})));
    const bool asks = count == 3 && word_at(inner, 0) == "file" && word_at(inner, 1) == "exists";
    if (reads || asks) {
      // The folder in front also keeps a name from being a pipeline.
      looks.redirected += fmt::format("[{} [file join {} {}]]", reads ? "open" : "file exists",
                                      tcl_word(folder.native()), word_at(inner, reads ? 1 : 2));
      looks.rest += "[list]";
    } else {
      looks.redirected += text[0];
      looks.rest += text[0];
    }
    text.remove_prefix(reads || asks ? end + 1 : 1);
  }
  return looks;
}

// CHARMM-GUI turns CHARMM's variables into Tcl's with this command. Gives its input and its output.
std::optional<std::pair<std::string_view, std::string_view>> charmm_conversion(std::string_view text) {
  const Flags form{
      "exec", "tr", R"("\[:upper:\]")", R"("\[:lower:\]")", "<", "", "|", "sed", "-e", "\"s/", "=//g\"",
      ">",    ""};
  if (count_words(text) != form.size()) return std::nullopt;
  for (std::size_t at = 0; const auto word : form) {
    if (word_at(text, at++) != word && !word.empty()) return std::nullopt;
  }
  return std::pair(word_at(text, 5), word_at(text, 12));
}

std::string charmm_as_tcl(std::string_view stream) {
  std::string text;
  for (auto at = stream.find(" ="); at != std::string_view::npos; at = stream.find(" =")) {
    text += stream.substr(0, at);
    stream.remove_prefix(at + 2);
  }
  return lower_case(text.append(stream));
}

bool is_namd_output(std::string_view name) {
  return is_among(name, {"outputname", "restartname", "output", "xstfile"}) || name.ends_with("dcdfile") ||
         name.ends_with("outfile") || name.ends_with("restartfile");
}

bool is_namd_input(std::string_view name) {
  return name.ends_with("file") ||
         is_among(name, {"structure", "coordinates", "parameters", "bincoordinates", "velocities",
                         "binvelocities", "extendedsystem", "consref", "ambercoor", "fixedatomsref"});
}

class ConfigurationWalk {
 public:
  explicit ConfigurationWalk(TrialFiles& files) : files_(files) {}

  TrialConfiguration from(const std::string& file) && {
    open(file, 0);
    while (!agenda_.empty()) {
      const auto piece = std::move(agenda_.front());
      agenda_.pop_front();
      try {
        const auto text = piece.dead ? "" : rewrite(piece);
        result_.texts[piece.copy] += text + piece.end;
      } catch (const Error& error) {
        fail("{}, line {}: cannot try `{}`: {}. Tune a copy of the configuration without that.",
             printable(piece.file), piece.line, printable(excerpt(trim(piece.text))), error.what());
      }
    }
    if (result_.runs == 0 && !result_.settings.contains("numsteps"))
      fail("{} has neither `run` nor `numsteps`, so there are no dynamics to time", printable(file));
    result_.texts[first_trial_configuration] += fmt::format("\n{}\n", endless_run);
    return std::move(result_);
  }

 private:
  std::string open(const std::string& file, int depth) {
    if (result_.texts.size() == most_sourced_files) fail("it sources too many files, or itself");
    auto copy = fmt::format("{}{}.namd", own_trial_file, result_.texts.size());
    result_.texts[copy];
    const auto text = converted_.contains(file) ? converted_.at(file) : files_.script(file);
    if (converted_.contains(file)) count_expansion(expanded_, text);
    const auto pieces = pieces_of(text, {.depth = depth, .file = file, .copy = copy}, pieces_);
    agenda_.insert(agenda_.begin(), pieces.begin(), pieces.end());
    return copy;
  }

  // With the variables that are known, and without quotes or a comment.
  std::string value_of(std::string_view text) {
    text = trim(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
    std::string value;
    while (!text.empty()) {
      const auto [name, length] = variable_at(text);
      const auto found = variables_.find(name);
      const auto unit = text.substr(0, length);
      const bool is_known = found != variables_.end() && found->second;
      if (is_known) count_expansion(expanded_, *found->second);
      if (unit != "\"") value += is_known ? *found->second : unit;
      text.remove_prefix(unit.size());
    }
    return value;
  }

  // The name and the length of "$name" or "${name}" at the start; else no name, and 1.
  static std::pair<std::string_view, std::size_t> variable_at(std::string_view text) {
    if (text.starts_with("${")) {
      const auto end = text.find('}');
      if (end == std::string_view::npos) fail("a variable's name has no closing brace");
      return {text.substr(2, end - 2), end + 1};
    }
    if (!text.starts_with('$')) return {"", 1};
    const auto* end =
        std::find_if(text.begin() + 1, text.end(), [](char letter) { return !is_alnum_or("_", letter); });
    const std::string_view name(text.begin() + 1, end);
    return {name, name.size() + 1};
  }

  static std::string known(std::string value) {
    if (value.empty() || mentions(value, {"$", "[", "\\"})) fail("only NAMD can tell which file that is");
    return value;
  }

  // A variable that a branch or a loop may change is no longer known.
  void set(std::string_view rest, bool certain) {
    const auto name = word_at(rest, 0);
    const auto value = value_of(rest.substr(name.size()));
    const auto [entry, is_new] = variables_.emplace(name, value);
    entry->second = (certain || is_new) && !value.empty() ? std::optional(value) : std::nullopt;
  }

  std::string rewrite(const Piece& piece) {
    const auto text = trim(piece.text);
    if (text.empty()) return piece.text;
    check_command_size(text);
    if (const auto files = charmm_conversion(text)) {
      converted_[known(value_of(files->second))] =
          charmm_as_tcl(files_.script(known(value_of(files->first))));
      return "";
    }
    const auto looks = looks_in(piece.text, files_.path_of("."));
    refuse_unsafe_tcl(trim(looks.rest));
    const std::string keyword(text.substr(0, text.find_first_of(" \t=")));
    const auto name = lower_case(keyword);
    auto rest = trim(text.substr(keyword.size()));
    if (rest.starts_with('=')) rest = trim(rest.substr(1));
    // Within braces, that is a condition as a rule.
    if (mentions(name, {"$", "[", "\\"}) && piece.end != "}")
      fail("a variable decides which command this is");
    if (name.ends_with("[file") && piece.end == "}") return looks.redirected;
    if (name == "set") set(rest, piece.depth == 0);
    if (is_among(name, {"append", "incr", "lappend", "foreach"}))
      variables_[std::string(word_at(rest, 0))].reset();
    // A word alone in braces is a procedure's argument, such as `xscfile`.
    if (is_among(name, {"set", "append", "print", "puts", "firsttimestep"}) ||
        (rest.empty() && piece.end == "}"))
      return looks.redirected;

    const auto value = value_of(rest);
    if (!value.empty()) result_.settings[name] = value;
    if (piece.end == "{" && (is_namd_output(name) || is_namd_input(name) || name == "source"))
      fail("a file's name is in braces");
    if (is_namd_output(name)) return fmt::format("{} {}", keyword, files_.output(value));
    if (name == "source") return "source " + open(known(value), piece.depth);
    if (is_namd_input(name)) {
      // A branch that is not taken may name a file that is not there.
      const bool absent = piece.depth > 0 && !files_.has(known(value)) && !files_.is_output(value);
      return fmt::format("{} {}", keyword, absent ? absent_trial_file : files_.input(known(value)));
    }
    return rewrite_setting(name, value).value_or(looks.redirected);
  }

  std::optional<std::string> rewrite_setting(const std::string& name, const std::string& value) {
    const bool on = !is_among(lower_case(value), {"off", "no", "false", "0"});
    if (on && is_among(name, {"colvars", "tclforces", "tclbc", "qmforces", "plumed", "extforces"}))
      fail("its own input may write to any file");
    if (on && is_among(name, {"imdon", "minimization"})) fail("that is no plain run");
    if (name == "numsteps" || name == "outputtiming" || name == "benchmarktime") return "";
    if (name == "minimize")
      return whole_in(value).value_or(max_steps) > 240 ? std::optional(short_minimisation) : std::nullopt;
    if (name == "run" && value != "0") {
      ++result_.runs;
      return endless_run;
    }
    // The files of a feature that is off.
    if (name == "colvarsconfig" || name == "colvarsinput" || name == "tclforcesscript") return std::nullopt;
    const auto words = words_in(value);
    if (!mentions(value, {"[expr"}) && name != "expr" &&
        std::ranges::any_of(words, [](auto word) { return word != "/" && leaves_folder(word); }))
      fail("it may write to that file");
    return std::nullopt;
  }

  TrialFiles& files_;
  std::deque<Piece> agenda_;
  std::map<std::string, std::optional<std::string>, std::less<>> variables_;
  std::map<std::string, std::string> converted_;  // What the real run would write and then source.
  std::size_t pieces_ = 0;
  std::size_t expanded_ = 0;
  TrialConfiguration result_;
};

}  // namespace

TrialConfiguration rewrite_for_trial(const std::string& file, TrialFiles& files) {
  return ConfigurationWalk(files).from(file);
}

}  // namespace gpuq::md::namd
