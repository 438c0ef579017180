#pragma once

// A target takes one kind of input. An input's first line names one of the target's parsers, which gets the
// rest. A parser may refuse it with an Error; anything else that escapes is a find. See docs/fuzzing.md.

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "os/file.h"
#include "syntax/text.h"

namespace gpuq::fuzz {

struct Parser {
  std::string_view name;
  void (*read)(std::string_view text);
};

struct Target {
  std::string_view name;
  std::vector<Parser> parsers;
  Words (*make_seeds)() = nullptr;  // For those that cannot well be written out.
};

Target sbatch_target();
Target bsub_target();
Target gpuq_target();
Target settings_target();
Target machine_target();
Target md_log_target();
Target md_input_target();
Target binary_target();
Target message_target();
Target slurm_output_target();
Target query_target();
Target system_target();

std::span<const Target> targets();

// Makes this empty folder the working one and gpuq's home, and replaces the environment.
void settle_in(const Path& scratch);

// The parser that took the input, or null if it was refused.
const Parser* feed(const Target& target, std::string_view input);

// The rest is for the targets.

void require(bool holds, std::string_view property);
// For a step that has no right to refuse.
void require_success(std::string_view property, const std::function<void()>& step);
// So that one step's refusal does not keep the input from the next.
bool succeeds(const std::function<void()>& step);

// Writes a file in the scratch folder, and gives its name.
std::string put(const std::string& name, std::string_view contents);
std::string_view take_line(std::string_view& text);
// A command line, with any byte but NUL in its words.
Words words_between(std::string_view text, char separator);
// As Notepad would save it. Text that has a CR or a byte-order mark already is left alone.
std::string from_windows(std::string_view text);

}  // namespace gpuq::fuzz
