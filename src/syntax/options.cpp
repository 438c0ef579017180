#include "syntax/options.h"

#include <getopt.h>

#include <algorithm>

#include "os/error.h"
#include "os/spawn.h"

namespace gpuq {
namespace {

// What getopt_long returns for a long option is this plus its place in the table, clear of all letters.
constexpr int first_long_code = 256;

const Option* option_with_code(const Options& options, int code) {
  if (code >= first_long_code) return &options.at(code - first_long_code);
  const auto found = std::ranges::find(options, code, &Option::letter);
  return code != 0 && found != options.end() ? &*found : nullptr;
}

[[noreturn]] void refuse_long_option(const Options& options, std::string_view word) {
  const auto typed = word.substr(0, word.find('='));
  Words names;
  for (const auto& option : options) names.push_back(fmt::format("--{}", option.name));
  Words completions = names;
  std::erase_if(completions, [&](const auto& name) { return !name.starts_with(typed); });
  if (completions.size() > 1)
    fail("option '{}' is ambiguous: it could be {}", typed, shell_join(completions));
  fail("unrecognized option '{}'.{}", typed, did_you_mean(typed, names));
}

[[noreturn]] void refuse_option(const Options& options, int code, std::string_view word) {
  const Option* option = option_with_code(options, optopt);
  if (option != nullptr && code == ':')
    fail("--{} needs a value: --{}={}", option->name, option->name, option->value);
  if (option != nullptr) fail("--{} takes no value", option->name);
  if (optopt != 0) fail("unrecognized option '-{}'", static_cast<char>(optopt));
  refuse_long_option(options, word);
}

int argument_kind(const Option& option) {
  if (option.needs_value()) return required_argument;
  return option.value.empty() ? no_argument : optional_argument;
}

std::string option_heading(const Option& option) {
  return fmt::format("{}--{}{}{}", option.letter != 0 ? fmt::format("-{}, ", option.letter) : "    ",
                     option.name, option.needs_value() ? " " : "", option.value);
}

}  // namespace

Option flag(std::string_view name, char letter, std::string_view help, bool& target) {
  return {name, letter, "", help, [&target](const std::string&) { target = true; }};
}

Words parse_options(const Options& options, const Words& words, Operands operands) {
  std::string letters = operands == Operands::EndOptions ? "+:" : ":";
  Words names;
  names.reserve(options.size());
  std::vector<::option> table;
  for (const auto& option : options) {
    // getopt takes no colon after a flag, one for a value and two for a value that may be left out.
    if (option.letter != 0) letters += option.letter + std::string(argument_kind(option), ':');
    table.push_back({names.emplace_back(option.name).c_str(), argument_kind(option), nullptr,
                     first_long_code + static_cast<int>(table.size())});
  }
  table.push_back({});

  Words command_line{"gpuq"};
  command_line.insert(command_line.end(), words.begin(), words.end());
  auto argv = os::c_strings(command_line);
  const int argc = static_cast<int>(command_line.size());

  // getopt_long keeps its place in globals, so it finishes before any `apply`, which may parse in its turn.
  std::vector<std::pair<const Option*, std::string>> given;
  optind = 0;
  for (int code = 0; (code = getopt_long(argc, argv.data(), letters.c_str(), table.data(), nullptr)) != -1;) {
    if (code == '?' || code == ':') refuse_option(options, code, argv[optind - 1]);
    given.emplace_back(option_with_code(options, code), optarg != nullptr ? optarg : "");
  }
  Words rest(argv.begin() + optind, argv.begin() + argc);

  for (const auto& [option, value] : given) {
    try {
      option->apply(value);
    } catch (const Error& error) {
      fail("--{}: {}", option->name, error.what());
    }
  }
  return rest;
}

std::string describe_options(const Options& options) {
  std::size_t width = 0;
  for (const auto& option : options) width = std::max(width, option_heading(option).size());
  std::string text;
  for (const auto& option : options)
    text += fmt::format("  {:{}}  {}\n", option_heading(option), width, option.help);
  return text;
}

}  // namespace gpuq
