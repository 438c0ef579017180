#include "stages/script_stages.h"

#include <algorithm>
#include <optional>

#include "md/command.h"
#include "md/phrases.h"
#include "md/resumer.h"
#include "os/program.h"
#include "syntax/directives.h"
#include "syntax/text.h"

namespace gpuq::stages {
namespace {

using Kind = ScriptStage::Kind;

// No launcher has more words than this before its program.
constexpr std::ptrdiff_t most_launcher_words = 40;

// Later ones are passed over.
constexpr std::size_t most_command_words = 100'000;

bool is_word_in(std::string_view word, std::string_view names) {
  return std::ranges::count(split(names, ' '), word) > 0;
}

struct SimpleCommand {
  std::size_t offset = 0;
  Words words{};  // Without their quotes.
};

// Blanks take the place of here-documents, so that offsets stay.
std::string without_here_documents(std::string_view script) {
  std::string text(script.size(), '\n');
  for (const auto& line : own_lines(script))
    text.replace(line.text.data() - script.data(), line.text.size(), line.text);
  return text;
}

class CommandScanner {
 public:
  explicit CommandScanner(std::string_view script) : text_(without_here_documents(script)) {}

  std::optional<SimpleCommand> next() {
    SimpleCommand command;
    while (at_ < text_.size()) {
      const char letter = text_[at_];
      if (letter == '#') {
        at_ = text_.find('\n', at_);
      } else if (letter == ' ' || letter == '\t' || text_.compare(at_, 2, "\\\n") == 0) {
        at_ += letter == '\\' ? 2 : 1;
      } else if (!is_at_separator()) {
        add_word(command);
      } else {
        ++at_;
        // As a function's name or a pattern of `case`, a lone word is no command.
        if (command.words.size() > 1 || (!command.words.empty() && letter != '(' && letter != ')'))
          return command;
        command.words.clear();
      }
    }
    return command.words.empty() ? std::nullopt : std::optional(command);
  }

 private:
  bool is_at_separator() const {
    const char letter = text_[at_];
    const bool redirects =
        (at_ > 0 && (text_[at_ - 1] == '>' || text_[at_ - 1] == '<')) || text_[at_ + 1] == '>';
    return std::string_view("\n;|()").find(letter) != std::string_view::npos || (letter == '&' && !redirects);
  }

  void add_word(SimpleCommand& command) {
    const auto start = at_;
    auto word = take_word();
    if (command.words.empty()) {
      const auto after_name =
          std::ranges::find_if(word, [](char letter) { return !is_alnum_or("_", letter); });
      const bool assigns = after_name != word.begin() && after_name != word.end() &&
                           (*after_name == '=' || *after_name == '+');
      if (assigns && text_[at_] == '(') skip_brackets();
      if (assigns || is_word_in(word, "if then else elif while until do ! { time exec -p")) return;
      command.offset = start;
    }
    if (command.words.size() < most_command_words) command.words.push_back(std::move(word));
  }

  std::string take_word() {
    std::string word;
    for (char quote = 0; at_ < text_.size();) {
      const char letter = text_[at_];
      if (quote == 0 && (letter == ' ' || letter == '\t' || is_at_separator())) break;
      ++at_;
      if (letter == quote) {
        quote = 0;
      } else if (quote == 0 && (letter == '\'' || letter == '"' || letter == '`')) {
        quote = letter;
      } else if (quote != '\'' && letter == '\\' && at_ < text_.size()) {
        word += text_[at_++];
      } else {
        word += letter;
        if (quote != '\'' && letter == '$' && text_[at_] == '(') skip_brackets();
      }
    }
    return word;
  }

  void skip_brackets() {
    for (int depth = 0; at_ < text_.size();) {
      const char letter = text_[at_++];
      if (letter == '(') ++depth;
      if (letter == ')' && --depth == 0) return;
    }
  }

  std::string text_;
  std::size_t at_ = 0;
};

bool is_variable(std::string_view word) {
  return word.starts_with('$') && word.find('/') == std::string_view::npos;
}

bool is_transparent(const Words& command) {
  return is_variable(command.front()) || md::is_build_of(command, "mpirun") ||
         md::is_build_of(command, "mpiexec") ||
         is_word_in(md::program_name(command),
                    "srun ibrun aprun jsrun env nice ionice nohup numactl taskset stdbuf time timeout");
}

// What the words are if the first is a program. Variables are taken for what their neighbours suggest.
std::optional<Kind> kind_of_program(const Words& words) {
  const auto name = md::program_name(words);
  const auto tool =
      std::find_if(words.begin() + 1, words.end(), [](const auto& word) { return !word.starts_with('-'); });
  const auto is_tool = [&](std::string_view names) {
    return tool != words.end() && is_word_in(*tool, names);
  };
  if (name == "lava.mvapich2.wrapper" ||
      ((name == "gpuq" || is_variable(name)) && is_tool("launch stage farm")))
    return Kind::Staged;
  if (is_variable(name) || md::is_build_of(words, "gmx")) {
    if (is_tool("mdrun")) return Kind::Run;
    if (is_tool(
            "grompp pdb2gmx editconf solvate genion insert-molecules genconf genrestr make_ndx convert-tpr"))
      return Kind::Preparation;
  }
  if (is_variable(name) && words.size() > 1 && is_word_in(words[1], "-deffnm -multidir -cpi"))
    return Kind::Run;
  for (const auto& engine : md::engines()) {
    // The others run users' own programs, which need not be simulations.
    if (engine.gpu_build.empty() || !engine.recognises(words, ".")) continue;
    return md::resumer_of(engine.name) != nullptr ? Kind::Run : Kind::Foreign;
  }
  return std::nullopt;
}

std::optional<ScriptStage> stage_of(const Words& words) {
  const bool is_open = is_transparent(words);
  const bool is_container = is_word_in(md::program_name(words),
                                       "singularity apptainer docker podman shifter ssh xargs parallel eval");
  const auto reach = is_open || is_container ? std::min(std::ssize(words), most_launcher_words) : 1;
  for (auto start = words.begin(); start != words.begin() + reach; ++start) {
    const Words rest(start, start + std::min(words.end() - start, most_launcher_words));
    const auto kind = kind_of_program(rest);
    if (!kind) continue;
    if (is_container && kind == Kind::Run) return ScriptStage{.kind = Kind::Hidden, .program = words.front()};
    if (is_container && kind == Kind::Preparation) break;
    return ScriptStage{
        .kind = *kind, .program = std::string(md::program_name(rest)), .words = Words(start, words.end())};
  }
  return std::nullopt;
}

bool needs_mark(const ScriptStage& stage) {
  return stage.kind == Kind::Run || stage.kind == Kind::Preparation;
}

bool is_inline_script(const Words& command) {
  return command.size() > 2 && is_shell(md::program_name(command)) && command[1].starts_with('-') &&
         command[1].ends_with('c');
}

}  // namespace

std::vector<ScriptStage> stages_in(std::string_view script) {
  std::vector<ScriptStage> stages;
  CommandScanner scanner(script);
  for (ScriptStage last{.line = 1}; const auto command = scanner.next();) {
    auto stage = stage_of(command->words);
    if (!stage) continue;
    stage->offset = command->offset;
    stage->line =
        last.line + std::ranges::count(script.substr(last.offset, stage->offset - last.offset), '\n');
    stages.push_back(last = *stage);
  }
  return stages;
}

std::string with_stages_marked(std::string_view script) {
  const auto mark = shell_quote(os::program_path().native()) + " stage ";
  std::string marked;
  std::size_t copied = 0;
  for (const auto& stage : stages_in(script)) {
    if (!needs_mark(stage)) continue;
    marked.append(script, copied, stage.offset - copied).append(mark);
    copied = stage.offset;
  }
  return marked.append(script, copied);
}

std::vector<ScriptStage> stages_in(const Words& command) {
  if (is_inline_script(command)) return stages_in(command[2]);
  const auto stage = stage_of(command);
  return stage ? std::vector{*stage} : std::vector<ScriptStage>{};
}

Words with_stages_marked(Words command) {
  if (is_inline_script(command)) {
    command[2] = with_stages_marked(command[2]);
  } else if (std::ranges::any_of(stages_in(command), needs_mark)) {
    command.insert(command.begin(), {os::program_path().native(), "stage"});
  }
  return command;
}

bool is_shell(std::string_view program) {
  return is_word_in(program, "sh bash dash zsh ksh csh tcsh");
}

bool is_shell_script(std::string_view script) {
  if (!script.starts_with("#!")) return true;
  return std::ranges::any_of(md::words_in(script.substr(0, script.find('\n'))), [](std::string_view word) {
    return is_shell(word.substr(word.rfind('/') + 1));
  });
}

}  // namespace gpuq::stages
