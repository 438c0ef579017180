#include "cli/usage.h"

#include "os/error.h"

namespace gpuq::cli {

Words parse_arguments(const Usage& usage, Options options, const Words& words, Operands operands) {
  bool help = false;
  options.push_back(flag("help", 'h', "show this help", help));
  auto rest = parse_options(options, words, operands);
  if (!help) return rest;

  fmt::print("Usage: gpuq {}\n\n{}\n\nOptions:\n{}\nExample:\n", usage.synopsis, usage.about,
             describe_options(options));
  for (const auto example : split(usage.examples, '\n')) fmt::print("  {}\n", example);
  throw HelpShown();
}

void fail_usage(const Usage& usage, std::string_view complaint) {
  fail("{}\nUsage: gpuq {}", complaint, usage.synopsis);
}

Option json_flag(bool& target) {
  return flag("json", 0, "print JSON", target);
}

}  // namespace gpuq::cli
