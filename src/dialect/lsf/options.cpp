#include "dialect/lsf/options.h"

#include <algorithm>
#include <cctype>
#include <tuple>

#include "dialect/lsf/option_table.h"
#include "syntax/pasted_words.h"
#include "syntax/terminal.h"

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

void read_option(PastedWords& words, Job& job, Remarks& remarks) {
  const auto word = words.take();
  std::string_view name = word;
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
  if (row->support == Support::Works) {
    row->set(job, value, remarks);
  } else {
    decline(row->support, fmt::format("-{}", row->name), row->text, remarks);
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

void apply_directive(std::string_view text, Job& job, Remarks& remarks) {
  const auto [words, repaired] = split_directive(text, Comments::AtWordStart);
  remarks.repaired |= repaired;
  const auto stray = read_options(words, job, remarks);
  if (!stray.empty()) fail("'{}' is not an option; put quotes round a value that has blanks", stray[0]);
}

}  // namespace

Words read_options(const Words& words, Job& job, Remarks& remarks) {
  PastedWords pasted(words);
  while (pasted.at_option()) read_option(pasted, job, remarks);
  remarks.repaired |= pasted.repaired();
  return pasted.rest();
}

Job read_directives(const Script& script, Remarks& remarks) {
  Job job;
  const auto lines = split(script.text, '\n');
  for (const auto& directive : find_directives(script, "BSUB")) {
    const auto place = script.place(directive.line);
    const auto line = lines[directive.line - 1];
    if (line.find("BSUB") > line.size() - directive.text.size()) {
      remarks.notice(place + " is skipped, as LSF would skip it: BSUB must be in capitals");
      continue;
    }
    try {
      apply_directive(with_continuations(directive, lines), job, remarks);
    } catch (const Error& error) {
      fail("{}: {}", place, error.what());
    }
  }
  if (job.help || job.version) fail("-h and -V cannot be given in a #BSUB line");
  return job;
}

Job merged(Job script, const Job& command_line) {
  const auto replace = [&](auto member) {
    if (command_line.*member) script.*member = command_line.*member;
  };
  std::apply([&](auto... member) { (replace(member), ...); },
             std::tuple(&Job::name, &Job::queue, &Job::project, &Job::folder, &Job::output, &Job::errors,
                        &Job::slots, &Job::hosts, &Job::time, &Job::memory_limit, &Job::requirements,
                        &Job::gpu, &Job::hold, &Job::wait));
  return script;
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
