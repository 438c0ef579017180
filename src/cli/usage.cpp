#include "cli/usage.h"

#include "os/error.h"

namespace gpuq::cli {

Words parse_arguments(const Usage& usage, Options options, const Words& words, Operands operands) {
  bool wants_help = false;
  options.push_back(flag("help", 'h', "show this help", wants_help));
  auto rest = parse_options(options, words, operands);
  if (!wants_help) return rest;

  Help help;
  help.synopsis = usage.synopsis;
  help.about = usage.about;
  help.examples = usage.examples;
  help.operands = operands;
  for (const auto& option : options) {
    help.options.push_back(
        {std::string(option.name), option.letter, std::string(option.value), std::string(option.help)});
  }
  throw Help(std::move(help));
}

void print_help(const Help& help) {
  Options options;
  for (const auto& entry : help.options)
    options.push_back({entry.name, entry.letter, entry.value, entry.help, {}});
  fmt::print("Usage: gpuq {}\n\n{}\n\nOptions:\n{}\nExample:\n", help.synopsis, help.about,
             describe_options(options));
  for (const auto example : split(help.examples, '\n')) fmt::print("  {}\n", example);
}

void fail_usage(const Usage& usage, std::string_view complaint) {
  fail("{}\nUsage: gpuq {}", complaint, usage.synopsis);
}

Option json_flag(bool& target) {
  return flag("json", 0, "print JSON", target);
}

}  // namespace gpuq::cli
