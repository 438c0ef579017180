#include "syntax/command_list.h"

#include <algorithm>
#include <array>
#include <utility>

#include "os/error.h"
#include "syntax/pasted.h"
#include "syntax/pasted_words.h"

namespace gpuq {
namespace {

// The command without its comment, and with an x for each byte that is quoted or escaped.
std::string bare_syntax(std::string_view command) {
  std::string bare;
  char quote = 0;
  bool escaped = false;
  for (const char letter : command) {
    const bool starts_word = bare.empty() || bare.back() == ' ' || bare.back() == '\t';
    if (letter == '#' && starts_word) break;
    const bool is_syntax = quote == 0 && !escaped;
    if (std::exchange(escaped, !escaped && letter == '\\' && quote != '\'')) {
      // Whatever follows a backslash stands for itself.
    } else if (letter == quote) {
      quote = 0;
    } else if (is_syntax && (letter == '"' || letter == '\'')) {
      quote = letter;
    }
    bare += is_syntax ? letter : 'x';
  }
  return std::string(trim(bare));
}

// Inside a word, a dash or a quote may well be part of a file's name.
std::string_view pasted_punctuation(std::string_view bare) {
  for (bool starts_word = true; !bare.empty();) {
    const auto character = take_character(bare);
    if (character.is_lookalike() && (starts_word || character.is_blank() || character.meant == 0))
      return character.written;
    starts_word = character.is_blank() || character.meant == '=';
  }
  return {};
}

bool only_changes_its_shell(std::string_view bare) {
  constexpr auto builtins = std::to_array<std::string_view>({"cd", "export", "module", "unset"});
  const auto first = bare.substr(0, bare.find_first_of(" \t"));
  const bool only_assigns = first == bare && first.find('=') != std::string_view::npos;
  return (only_assigns || std::ranges::count(builtins, first) > 0) &&
         bare.find_first_of(";&|") == std::string_view::npos;
}

std::string fault_in(std::string_view command) {
  if (command.size() > max_listed_command_size)
    return fmt::format("a command may have {} bytes at most. Put it in a script.", max_listed_command_size);
  const auto bare = bare_syntax(command);
  if (bare.ends_with('&') || bare == "wait")
    return "the farm runs its commands side by side and waits for them, so leave out `&` and `wait`.";
  if (const auto first = bare.substr(0, bare.find_first_of(" \t;")); first == "done" || first == "fi")
    return "each line has a shell of its own, so a loop or an `if` cannot span lines. "
           "List each run on a line of its own.";
  if (only_changes_its_shell(bare)) {
    return "each line has a shell of its own, so this would have no effect. "
           "Do it before `gpuq farm`, or join it to a command with &&.";
  }
  if (const auto pasted = pasted_punctuation(bare); !pasted.empty()) {
    return fmt::format(
        "'{}' is a typographic dash, quote or space, as web pages have. "
        "Type the plain one, or put the word in plain quotes if it is meant.",
        pasted);
  }
  return {};
}

bool goes_on(std::string_view line) {
  const auto backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

}  // namespace

std::vector<ListedCommand> read_command_list(std::string_view text, std::string_view source) {
  const auto clean = unix_text(text, source);
  std::vector<ListedCommand> commands;
  bool is_open = false;
  std::size_t number = 0;
  // Not by `split`, which would take sixteen bytes for each blank line.
  for (std::size_t start = 0; start < clean.size();) {
    const auto line = std::string_view(clean).substr(start, clean.find('\n', start) - start);
    start += line.size() + 1;
    ++number;
    if (!is_open) {
      if (trim(line).empty() || trim(line).starts_with('#')) continue;
      if (commands.size() == max_listed_commands)
        fail("{} has more than {} commands. Split it among several jobs.", source, max_listed_commands);
      commands.push_back({.line = number});
    }
    // Blanks after the backslash are invisible, and would otherwise cut the command in two.
    const auto visible = line.substr(0, line.find_last_not_of(" \t") + 1);
    is_open = goes_on(visible);
    commands.back().text += is_open ? visible.substr(0, visible.size() - 1) : line;
  }
  if (commands.empty()) fail("{} holds no command. Write one to a line.", source);
  for (auto& command : commands) {
    command.text = std::string(trim(command.text));
    if (const auto fault = fault_in(command.text); !fault.empty())
      fail("{}, line {}: {}", source, command.line, fault);
  }
  return commands;
}

}  // namespace gpuq
