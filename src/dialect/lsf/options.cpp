#include "dialect/lsf/options.h"

#include <algorithm>
#include <cctype>

#include "syntax/pasted_words.h"
#include "syntax/table.h"

namespace gpuq::lsf {
namespace {

const OptionRow* row_named(std::string_view name) {
  const auto found = std::ranges::find(option_table(), name, &OptionRow::name);
  return found != option_table().end() ? &*found : nullptr;
}

// -n4, -qgpu and -R"..." are read as two words, where that cannot be a misspelling of a longer option.
const OptionRow* row_with_attached_value(std::string_view word) {
  const auto* row = word.size() > 1 ? row_named(word.substr(0, 1)) : nullptr;
  if (row == nullptr || row->value.empty()) return nullptr;
  const bool plain =
      std::isdigit(static_cast<unsigned char>(word[1])) != 0 || word[0] == 'q' || word[0] == 'R';
  return plain ? row : nullptr;
}

[[noreturn]] void refuse_unknown(std::string_view name) {
  Words names;
  for (const auto& row : option_table()) names.push_back(fmt::format("-{}", row.name));
  const auto typed = fmt::format("-{}", name);
  fail("{}: Unknown option.{} `bsub -h` lists them", typed, did_you_mean(typed, names));
}

GivenOption take_option(std::string_view name, PastedWords& words, Remarks& remarks) {
  remarks.repaired |= take_character(name).is_lookalike();
  const auto* row = row_named(name == "-help" ? "h" : name);
  std::string value;
  if (row == nullptr) {
    row = row_with_attached_value(name);
    if (row == nullptr) refuse_unknown(name);
    value = name.substr(1);
  } else if (!row->value.empty()) {
    if (!words.done()) value = words.take();
    if (value.empty()) fail("-{} needs a value", name);
  }
  return {row, value};
}

void apply_option(const GivenOption& option, Job& job, Reading reading) {
  const auto& row = *option.row;
  try {
    const bool works_on_cluster = reading.remarks.for_cluster && row.set != nullptr;
    if (row.support != Support::Works && !works_on_cluster)
      return decline(row.support, fmt::format("-{}", row.name), row.text, reading.remarks);
    if (row.set == nullptr) fail("-{} cannot be given in a #BSUB line", row.name);
    row.set(job, option.value, reading);
  } catch (const Error& error) {
    if (option.place.empty()) throw;
    fail("{}: {}", option.place, error.what());
  }
}

// A directive's text, with the lines that a final backslash joins to it.
std::string with_continuations(const Directive& directive, const std::vector<std::string_view>& lines) {
  auto text = directive.text;
  for (auto next = directive.line; text.ends_with('\\') && next < lines.size(); ++next) {
    text.pop_back();
    if (after_marker(lines[next], "BSUB")) break;
    text += lines[next];
  }
  return text;
}

GivenOptions options_in_directive(std::string_view text, Remarks& remarks) {
  GivenOptions options;
  const auto [words, repaired] = split_directive(text, Comments::AtWordStart);
  remarks.repaired |= repaired;
  const auto stray = take_options(words, options, remarks);
  if (!stray.empty()) fail("'{}' is not an option; put quotes round a value that has blanks", stray[0]);
  return options;
}

}  // namespace

Words take_options(const Words& words, GivenOptions& options, Remarks& remarks) {
  PastedWords pasted(words);
  while (pasted.at_option()) {
    const auto word = pasted.take();
    if (word == "--") break;
    options.push_back(take_option(word, pasted, remarks));
  }
  remarks.repaired |= pasted.repaired();
  return pasted.rest();
}

GivenOptions directive_options(const Script& script, Remarks& remarks) {
  GivenOptions options;
  const auto lines = split(script.text, '\n');
  for (const auto& directive : find_directives(script, "BSUB")) {
    const auto place = script.place(directive.line);
    const auto line = lines[directive.line - 1];
    if (line.find("BSUB") > line.size() - directive.text.size()) {
      remarks.notice(place + " is skipped, as LSF would skip it: BSUB must be in capitals");
      continue;
    }
    try {
      for (const auto& option : options_in_directive(with_continuations(directive, lines), remarks))
        options.push_back({option.row, option.value, place});
    } catch (const Error& error) {
      fail("{}: {}", place, error.what());
    }
  }
  return options;
}

bool has_option(const GivenOptions& options, std::string_view name) {
  return std::ranges::any_of(options, [&](const GivenOption& option) { return option.row->name == name; });
}

Job job_from(const GivenOptions& script, const GivenOptions& command_line, Reading reading) {
  Job job;
  for (const auto& option : script) {
    if (!has_option(command_line, option.row->name)) apply_option(option, job, reading);
  }
  for (const auto& option : command_line) apply_option(option, job, reading);
  return job;
}

std::string describe_working_options() {
  std::vector<Row> rows;
  for (const auto& row : option_table()) {
    if (row.support != Support::Works) continue;
    rows.push_back({fmt::format("  -{} {}", row.name, row.value), std::string(row.text)});
  }
  return format_table({}, rows);
}

}  // namespace gpuq::lsf
