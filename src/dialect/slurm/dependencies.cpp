#include "dialect/slurm/dependencies.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "os/error.h"
#include "syntax/amounts.h"
#include "syntax/job_refs.h"
#include "syntax/text.h"

namespace gpuq::slurm {
namespace {

struct ConditionWord {
  std::string_view word;
  Condition::Kind kind;
  bool task_by_task = false;
};

constexpr auto condition_words = std::to_array<ConditionWord>({
    {"after", Condition::Kind::Started},
    {"afterany", Condition::Kind::Ended},
    {"afterburstbuffer", Condition::Kind::Ended},
    {"afterok", Condition::Kind::Succeeded},
    {"afternotok", Condition::Kind::Failed},
    {"aftercorr", Condition::Kind::Succeeded, true},
    {"singleton", Condition::Kind::NoNamesake},
});

ConditionWord meaning_of(std::string_view word) {
  const auto* found = std::ranges::find(condition_words, lower_case(word), &ConditionWord::word);
  if (found != condition_words.end()) return *found;
  Words known;
  for (const auto& row : condition_words) known.emplace_back(row.word);
  fail("'{}' is not a kind of dependency, as in afterok:7.{}", word, did_you_mean(word, known));
}

Condition condition_on(std::string_view target, const ConditionWord& word) {
  const auto plus = target.find('+');
  Condition condition{
      .kind = word.kind, .job = parse_job_ref(target.substr(0, plus)), .task_by_task = word.task_by_task};
  if (plus == std::string_view::npos) return condition;
  if (word.kind != Condition::Kind::Started) fail("only after: takes a delay, as in after:{}", target);
  condition.delay = std::chrono::minutes(parse_count(target.substr(plus + 1), 0));
  return condition;
}

std::vector<Condition> conditions_in(std::string_view term) {
  if (term.empty()) fail("a separator has no dependency next to it");
  if (term.find_first_of("0123456789") == 0) return {condition_on(term, meaning_of("afterany"))};
  const auto parts = split(term, ':');
  const auto word = meaning_of(parts[0]);
  if (word.kind == Condition::Kind::NoNamesake) {
    if (parts.size() > 1) fail("singleton takes no job; it goes by the job's name");
    return {{word.kind}};
  }
  if (parts.size() == 1 || std::ranges::count(parts, "") > 0)
    fail("'{}' lacks a job's number; was the variable that should hold it empty?", term);
  std::vector<Condition> conditions;
  for (std::size_t at = 1; at < parts.size(); ++at) conditions.push_back(condition_on(parts[at], word));
  return conditions;
}

std::string condition_text(const Condition& condition) {
  const auto* word = std::ranges::find_if(condition_words, [&](const ConditionWord& row) {
    return row.kind == condition.kind && row.task_by_task == condition.task_by_task;
  });
  // Another dialect can say what Slurm has no word for.
  std::string text(word == condition_words.end() || condition.negated || condition.count ? "other"
                                                                                         : word->word);
  if (condition.kind != Condition::Kind::NoNamesake) text += ":" + label_of(condition.job);
  if (condition.delay > Seconds(0)) text += fmt::format("+{}", condition.delay / std::chrono::minutes(1));
  return text;
}

}  // namespace

Dependencies parse_dependencies(std::string_view text) {
  if (text.empty() || text == "0") return {};
  const bool any = text.find('?') != std::string_view::npos;
  if (any && text.find(',') != std::string_view::npos)
    fail("'{}' mixes ',' (all of) with '?' (any of); use one of them", text);
  Dependencies dependencies;
  for (const auto term : split(text, any ? '?' : ',')) {
    for (auto& condition : conditions_in(trim(term))) {
      if (!any || dependencies.empty()) dependencies.emplace_back();
      dependencies.back().push_back(std::move(condition));
    }
  }
  return dependencies;
}

std::string dependency_text(const Dependencies& dependencies) {
  Words lists;
  for (const auto& alternatives : dependencies) {
    Words texts(alternatives.size());
    std::ranges::transform(alternatives, texts.begin(), condition_text);
    lists.push_back(fmt::to_string(fmt::join(texts, "?")));
  }
  return fmt::to_string(fmt::join(lists, ","));
}

}  // namespace gpuq::slurm
