#include "dialect/lsf/query/invocation.h"

#include <algorithm>

#include "os/error.h"
#include "syntax/pasted_words.h"
#include "syntax/table.h"
#include "syntax/terminal.h"

namespace gpuq::lsf::query {
namespace {

// Thrown once -h or -V has been answered.
struct Answered : std::exception {};

const Switch* switch_named(const Switches& switches, std::string_view name) {
  const auto found = std::ranges::find(switches, name, &Switch::name);
  return found == switches.end() ? nullptr : &*found;
}

struct Use {
  const Switch* option;
  std::string_view attached_value{};
};

// The options that one word stands for; none unless all of it is understood.
std::vector<Use> uses_in(std::string_view word, const Switches& switches) {
  if (const auto* whole = switch_named(switches, word)) return {{whole}};
  std::vector<Use> uses;
  for (std::size_t at = 0; at < word.size(); ++at) {
    const auto* option = switch_named(switches, word.substr(at, 1));
    if (option == nullptr) return {};
    uses.push_back({option});
    if (option->value.empty()) continue;
    uses.back().attached_value = word.substr(at + 1);
    break;
  }
  return uses;
}

void apply_word(std::string_view word, PastedWords& rest, const Switches& switches,
                std::string_view command) {
  const auto uses = uses_in(word, switches);
  if (uses.empty()) {
    Words names;
    for (const auto& option : switches) names.push_back(fmt::format("-{}", option.name));
    const auto typed = fmt::format("-{}", word);
    fail("{}: Unknown option.{} `{} -h` lists them.", typed, did_you_mean(typed, names), command);
  }
  for (const auto& [option, attached_value] : uses) {
    std::string value(attached_value);
    if (!option->value.empty() && value.empty() && !rest.done()) value = rest.take();
    if (!option->value.empty() && value.empty())
      fail("-{0} needs a value: -{0} {1}", option->name, option->value);
    option->apply(value);
  }
}

void print_manual(std::string_view command, const Manual& manual, const Switches& switches) {
  std::vector<Row> rows;
  for (const auto& option : switches) {
    if (!option.help.empty())
      rows.push_back({fmt::format("  -{} {}", option.name, option.value), std::string(option.help)});
  }
  fmt::print("Usage: {} {}\n\n{}\n\nOptions:\n{}\nExample:\n  {}\n", command, manual.synopsis, manual.about,
             format_table({}, rows), manual.example);
}

}  // namespace

Switch flag(std::string_view name, std::string_view help, bool& target) {
  return {name, "", help, [&target](const std::string& /*none*/) { target = true; }};
}

Switch setting(std::string_view name, std::string_view value, std::string_view help,
               std::optional<std::string>& target) {
  return {name, value, help, [&target](const std::string& text) { target = text; }};
}

Switch refused(std::string_view name, std::string_view reason) {
  return {name, "", "",
          [=](const std::string& /*none*/) { fail("-{} is not supported: {}.", name, reason); }};
}

int Invocation::run(std::string_view command, const Words& words, int (*body)(const Invocation&)) {
  try {
    return body({command, words});
  } catch (const Answered&) {
    return 0;
  } catch (const std::exception& error) {
    complain(error.what());
    return failure;
  }
}

Words Invocation::parse(const Manual& manual, Switches switches) const {
  bool help = false;
  bool version = false;
  switches.insert(switches.end(), {flag("h", "show this help", help), flag("help", "", help),
                                   flag("-help", "", help), flag("V", "show the version", version)});
  Words operands;
  PastedWords words(words_);
  bool repaired = false;
  while (!words.done()) {
    const bool is_option = words.at_option();
    const auto word = words.take();
    if (is_option) {
      std::string_view name = word;
      repaired |= take_character(name).is_lookalike();
      apply_word(name, words, switches, command);
    } else if (!word.empty() || !words.repaired()) {
      operands.push_back(word);
    }
  }
  if (repaired || words.repaired()) notice("typographic dashes, quotes or spaces were read as plain ones");
  if (help) print_manual(command, manual, switches);
  if (version) fmt::print("gpuq {}\n", GPUQ_VERSION);
  if (help || version) throw Answered();
  return operands;
}

Switch Invocation::noticed(std::string_view name, std::string_view value, std::string_view reason) const {
  return {name, value, "", [this, name, reason](const std::string& /*unused*/) {
            notice(fmt::format("-{} has no effect: {}", name, reason));
          }};
}

void Invocation::notice(std::string_view text) const {
  tell(command, "notice", text);
}

void complain(std::string_view line) {
  std::fflush(stdout);
  std::fputs((printable(line) + '\n').c_str(), stderr);
}

}  // namespace gpuq::lsf::query
