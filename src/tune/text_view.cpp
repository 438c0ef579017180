#include <utility>

#include "report/table_text.h"
#include "syntax/amounts.h"
#include "syntax/paragraph.h"
#include "syntax/table.h"
#include "syntax/terminal.h"
#include "tune/views.h"
#include "tune/wording.h"

namespace gpuq::tune {
namespace {

constexpr std::size_t text_width = 100;

std::string paragraphs(const Words& sentences) {
  std::string text;
  for (const auto& sentence : sentences) {
    const char* indent = "";
    for (const auto& line : wrapped(sentence, text_width)) text += std::exchange(indent, "  ") + line + '\n';
  }
  return text;
}

// The script is not indented, so that it can be pasted.
std::string answer_text(Goal goal, const Verdict& verdict, const Tuning& tuning, Directives directives) {
  const auto& answer = verdict.answer(goal);
  if (!answer) return {};
  const auto [title, speed, layout] = answer_fact(goal, *answer, tuning);
  auto text = paint(fmt::format("{}: {} with {}", title, speed, layout), Colour::Bold) + '\n' +
              paragraphs(answer_remarks(*answer, tuning));
  if (goal == Goal::Sampling && verdict.fastest && verdict.fastest->candidate == answer->candidate)
    return text + "The script is the same.\n";
  const auto script = advised_script(tuning, tuning.candidates[answer->candidate], directives);
  text += '\n';
  for (const auto line : split(script, '\n')) text += printable(line) + '\n';
  return text + printable("Or: " + submit_line(goal, tuning)) + '\n';
}

}  // namespace

std::string tuning_text(const Tuning& tuning, Directives directives) {
  const auto verdict = judge(tuning);
  const auto table = result_table(tuning, verdict);
  auto text = paragraphs({summary_of(tuning)});
  for (const auto& part :
       {table.rows.empty() ? "" : report::table_text(table), paragraphs(failure_sentences(tuning)),
        paragraphs(verdict.conclusions), answer_text(Goal::Fastest, verdict, tuning, directives),
        answer_text(Goal::Sampling, verdict, tuning, directives), paragraphs(closing_notes(tuning))}) {
    if (!part.empty()) text += '\n' + part;
  }
  return text;
}

std::string list_text(const std::vector<Tuning>& tunings) {
  if (tunings.empty()) return "No tuning is kept. `gpuq tune -- COMMAND` makes one.\n";
  std::vector<Row> rows;
  for (const auto& tuning : tunings) {
    const auto verdict = judge(tuning);
    const auto speed = [&](const std::optional<Answer>& answer) {
      return answer ? speed_text(answer->speed) + ' ' + tuning.unit : "-";
    };
    rows.push_back({std::to_string(tuning.id), format_time(tuning.began), std::string(name_of(tuning.ending)),
                    speed(verdict.fastest), speed(verdict.sampling), tuning.folder,
                    shell_join(tuning.command)});
  }
  return format_table({"TUNING", "BEGAN", "ENDING", "FASTEST", "SAMPLING", "FOLDER", "COMMAND"}, rows);
}

}  // namespace gpuq::tune
