#include "syntax/interpreter.h"

namespace gpuq {

Words interpreter_of(std::string_view script) {
  if (!script.starts_with("#!")) return {"/bin/sh"};
  const auto line = trim(script.substr(2, script.find('\n') - 2));
  const auto program = line.substr(0, line.find_first_of(" \t"));
  Words words{std::string(program)};
  if (const auto argument = trim(line.substr(program.size())); !argument.empty())
    words.emplace_back(argument);
  return words;
}

}  // namespace gpuq
