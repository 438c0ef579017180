#include "dialect/slurm/query/invocation.h"

#include <algorithm>
#include <set>
#include <thread>

#include "os/environment.h"
#include "syntax/amounts.h"
#include "syntax/pasted.h"
#include "syntax/pasted_words.h"
#include "syntax/terminal.h"

namespace gpuq::slurm::query {
namespace {

struct Answered : std::exception {};

// Takes the first operand, with the rest of a value in curly quotes that the shell split: Comment=“a b”.
std::string take_operand(Words& words, bool& repaired) {
  // PastedWords looks inside a word only if it is an option.
  const bool disguised = words[0].find('=') != std::string::npos;
  if (disguised) words[0].insert(0, "-");
  PastedWords pasted(words);
  auto operand = pasted.take().substr(disguised ? 1 : 0);
  repaired |= pasted.repaired();
  words = pasted.rest();
  return operand;
}

Words apply_options(const Options& options, Words words, bool& repaired) {
  Words operands;
  while (!words.empty()) {
    const auto restored = restore_options(options, words);
    repaired |= restored != words;
    words = parse_options(options, restored, Operands::EndOptions);
    // A run of plain operands, such as thousands of job numbers, need not go through the table again.
    const auto is_plain = [](const std::string& word) {
      return !word.starts_with('-') && plain_punctuation(word) == word;
    };
    const auto end = std::ranges::find_if_not(words, is_plain);
    if (end != words.begin()) {
      operands.insert(operands.end(), words.begin(), end);
      words.erase(words.begin(), end);
    } else if (!words.empty()) {
      operands.push_back(take_operand(words, repaired));
    }
  }
  return operands;
}

void print_manual(std::string_view program, const Manual& manual, Options options) {
  std::erase_if(options, [](const Option& option) { return option.help.empty(); });
  fmt::print("Usage: {} {}\n\n{}\n\nOptions:\n{}\nExample:\n  {}\n", program, manual.synopsis, manual.about,
             describe_options(options), manual.example);
}

bool switches_off(std::string_view value) {
  const auto word = lower_case(value);
  return word == "0" || word == "f" || word == "false" || word == "no";
}

void apply_variable(const std::string& name, const Option& option) {
  const auto value = os::variable(name.c_str());
  if (!value || (option.value.empty() && switches_off(*value))) return;
  try {
    option.apply(*value);
  } catch (const Error& error) {
    fail("{}: {}", name, error.what());
  }
}

}  // namespace

int Invocation::run(std::string_view program, const Words& words, int (*body)(Invocation&)) {
  Invocation invocation(program, words);
  try {
    return body(invocation);
  } catch (const Answered&) {
    return 0;
  } catch (const BareError& failure) {
    complain(failure.what());
  } catch (const std::exception& failure) {
    invocation.error(failure.what());
  }
  return 1;
}

Words Invocation::parse(const Manual& manual, Options options,
                        const std::map<std::string, std::string_view>& variables) const {
  bool help = false;
  bool version = false;
  options.push_back(
      flag("help", std::ranges::count(options, 'h', &Option::letter) > 0 ? '\0' : 'h', "print this", help));
  options.push_back(flag("usage", 0, "", help));
  options.push_back(flag("version", 'V', "print gpuq's version", version));

  std::set<std::string_view> given;
  Options watched = options;
  for (auto& option : watched) {
    option.apply = [&given, name = option.name, apply = option.apply](const std::string& value) {
      given.insert(name);
      apply(value);
    };
  }
  bool repaired = false;
  auto operands = apply_options(watched, words_, repaired);
  if (repaired) notice("typographic dashes, quotes or spaces were read as plain ones");
  if (help) print_manual(program_, manual, options);
  if (version) fmt::print("gpuq {}\n", GPUQ_VERSION);
  if (help || version) throw Answered();

  for (const auto& [variable, name] : variables) {
    if (!given.contains(name)) apply_variable(variable, *std::ranges::find(options, name, &Option::name));
  }
  return operands;
}

Option Invocation::noticed(std::string_view name, char letter, std::string_view value,
                           std::string_view why) const {
  return {name, letter, value, "",
          [=, this](const std::string&) { notice(fmt::format("--{} has no effect: {}", name, why)); }};
}

Option Invocation::refused(std::string_view name, char letter, std::string_view value, std::string_view why) {
  return {name, letter, value, "", [=](const std::string&) { fail("not supported: {}", why); }};
}

void Invocation::notice(std::string_view text) const {
  tell(program_, "notice", text);
}

void Invocation::error(std::string_view text) const {
  tell(program_, "error", text);
}

void complain(std::string_view line) {
  std::fputs((printable(line) + '\n').c_str(), stderr);
}

Option list_option(std::string_view name, char letter, std::string_view value, std::string_view help,
                   Words& items) {
  return {name, letter, value, help, [&items](const std::string& list) {
            const auto more = comma_list(list);
            // An unset shell variable must not widen a filter to every job.
            if (more.empty()) fail("the list is empty");
            items.insert(items.end(), more.begin(), more.end());
          }};
}

Option text_option(std::string_view name, char letter, std::string_view value, std::string_view help,
                   std::optional<std::string>& text) {
  return {name, letter, value, help, [&text](const std::string& given) { text = given; }};
}

Option clusters_option(bool& given) {
  return {"clusters", 'M', "NAMES", "", [&given](const std::string& list) {
            for (const auto& name : comma_list(lower_case(list))) {
              if (name != "all" && name != "-1" && name != cluster_name)
                fail("there is no cluster '{}'; this one is called {}", name, cluster_name);
            }
            given = true;
          }};
}

void refuse_operands(const Words& operands, std::string_view advice) {
  if (!operands.empty()) fail("Unrecognized option: {}. {}", operands[0], advice);
}

bool abbreviates(std::string_view word, std::string_view keyword, std::size_t least) {
  return word.size() >= least && lower_case(keyword).starts_with(lower_case(word));
}

void iterate(std::optional<Seconds> interval, const std::function<void()>& show) {
  show();
  while (interval) {
    fmt::print("\n");
    flush_stdout();
    std::this_thread::sleep_for(*interval);
    show();
  }
}

Option iterate_option(std::optional<Seconds>& interval) {
  return {"iterate", 'i', "SECONDS", "print again at this interval, until interrupted",
          [&interval](const std::string& value) { interval = Seconds(parse_count(value, 1)); }};
}

}  // namespace gpuq::slurm::query
