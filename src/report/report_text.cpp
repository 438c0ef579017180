#include "report/report_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/segment_wording.h"
#include "report/table_text.h"
#include "syntax/paragraph.h"
#include "syntax/table.h"
#include "syntax/terminal.h"

namespace gpuq::report {
namespace {

constexpr std::size_t prose_width = 92;

// What stands in backquotes stays on one line, so that it can be copied.
std::string hanging_paragraph(std::string_view label, Colour colour, std::string_view text) {
  constexpr char glue = '~';
  auto glued = printable(text);
  const auto plain = glued;
  bool in_code = false;
  for (char& letter : glued) {
    if (letter == '`') in_code = !in_code;
    if (letter == ' ' && in_code) letter = glue;
  }
  std::string paragraph;
  std::size_t at = 0;
  for (const auto& line : wrapped(glued, prose_width - label.size())) {
    at = glued.find(line, at);
    paragraph += paragraph.empty() ? paint(label, colour) : std::string(label.size(), ' ');
    paragraph += (at == std::string::npos ? line : plain.substr(at, line.size())) + '\n';
  }
  return paragraph;
}

std::string finding_text(const Finding& finding, std::size_t number) {
  auto colour = finding.severity == Severity::Failure ? Colour::Red : Colour::Yellow;
  if (finding.severity == Severity::Note) colour = Colour::Bold;
  auto text = fmt::format("\n{} {}\n", paint(fmt::format("{}. {}", number, finding.title), colour),
                          paint("[" + finding.tag + "]", Colour::Dim));
  for (const auto& sentence : finding.evidence) text += hanging_paragraph("   ", Colour::Plain, sentence);
  for (const auto& quote : finding.quotes) {
    const auto place = quote.file.substr(quote.file.rfind('/') + 1) +
                       (quote.line > 0 ? fmt::format(":{}:", quote.line) : ":");
    text += fmt::format("     {} {}\n", paint(place, Colour::Dim), printable(quote.text));
  }
  return text + hanging_paragraph("   Fix: ", Colour::Green, finding.fix);
}

std::string notes_text(const std::vector<std::string>& notes) {
  std::string text = notes.empty() ? "" : "\n";
  for (const auto& note : notes) text += hanging_paragraph("Note: ", Colour::Dim, note);
  return text;
}

}  // namespace

std::string report_text(const Report& report) {
  auto text = fmt::format("{}: {}\n", printable(report.subject), paint(headline(report), Colour::Bold));
  std::vector<Row> rows;
  for (const auto& fact : facts(report))
    rows.push_back({"  " + fact.label, {fact.value, Colour::Bold}, fact.detail});
  if (!rows.empty()) text += '\n' + format_table({}, rows);

  if (report.findings.empty()) text += fmt::format("\n{}\n", paint("No findings.", Colour::Green));
  for (std::size_t at = 0; at < report.findings.size(); ++at)
    text += finding_text(report.findings[at], at + 1);

  if (report.whole) text += '\n' + table_text(segment_table(*report.whole));
  if (report.runs.size() > (report.job ? 0 : 1)) text += '\n' + table_text(run_table(report));
  if (!report.cards.empty()) text += '\n' + table_text(card_table(report));
  return text + notes_text(report.notes);
}

std::string comparison_text(const Comparison& comparison) {
  std::string text;
  for (const auto& conclusion : comparison.conclusions)
    text += hanging_paragraph("", Colour::Plain, conclusion);
  return text + '\n' + table_text(comparison_table(comparison)) + notes_text(comparison.notes);
}

}  // namespace gpuq::report
