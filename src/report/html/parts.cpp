#include "report/html/parts.h"

#include <algorithm>

#include "report/html/style.h"
#include "syntax/amounts.h"
#include "syntax/text.h"
#include "syntax/width.h"

namespace gpuq::html {
namespace {

constexpr std::size_t long_cell = 24;

// The first column names the rows, even if it does so by numbers.
bool holds_figures(const report::Table& cells, std::size_t column) {
  return column > 0 && std::ranges::all_of(cells.rows, [&](const auto& row) {
           const auto& cell = row.at(column);
           return cell.size() <= long_cell && (cell == "-" || cell.find_first_of("<0123456789") == 0);
         });
}

Markup finding_article(const report::Finding& finding) {
  const auto severity = name_of(finding.severity);
  Markup content(R"(<h3><span class="badge">{}</span>{}</h3>)", severity, prose(finding.title));
  Markup evidence;
  for (const auto& sentence : finding.evidence) evidence += {"{} ", prose(sentence)};
  if (!evidence.empty()) content += {"<p>{}</p>", evidence};
  for (const auto& quote : finding.quotes) {
    const auto name = std::string_view(quote.file).substr(quote.file.rfind('/') + 1);
    content +=
        {R"(<pre><small title="{}">{}:{}</small>  {}</pre>)", quote.file, name, quote.line, quote.text};
  }
  if (!finding.fix.empty()) content += {"<p><b>Fix:</b> {}</p>", prose(finding.fix)};
  return {"<article class=\"{}\">{}</article>\n", severity, content};
}

}  // namespace

// The policy is a second guard: were any markup to slip in, it could neither run nor fetch.
std::string document(const Heading& heading, const Markup& body, Time made) {
  return Markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} · gpuq</title>
<link rel="icon" href="data:,">
<style>{1}</style>
</head>
<body>
<header><p>{0}</p><h1>{2}</h1></header>
<main>
{3}</main>
<footer>Made by gpuq {4} at {5}.</footer>
</body>
</html>
)",
                shortened(heading.subject, 200), style_sheet(), prose(heading.headline), body, GPUQ_VERSION,
                format_time(made))
      .source();
}

Markup section(std::string_view title, const Markup& content) {
  if (content.empty()) return {};
  return {"<section>\n<h2>{}</h2>\n{}</section>\n", title, content};
}

Markup tiles(const std::vector<report::Fact>& facts) {
  if (facts.empty()) return {};
  Markup all;
  for (const auto& [label, value, detail] : facts)
    all += {"<div><dt>{}</dt><dd>{}<small>{}</small></dd></div>\n", label, value, detail};
  return {"<dl class=\"tiles\">\n{}</dl>\n", all};
}

Markup table(const report::Table& cells) {
  if (cells.rows.empty()) return {};
  std::vector<std::string_view> kinds;
  Markup headings;
  for (const auto& heading : cells.headings) {
    kinds.emplace_back(holds_figures(cells, kinds.size()) ? "figure" : "text");
    headings += {R"(<th class="{}">{}</th>)", kinds.back(), heading};
  }
  Markup rows;
  for (const auto& row : cells.rows) {
    Markup line;
    for (std::size_t at = 0; at < kinds.size(); ++at) {
      const auto& cell = row.at(at);
      line += {R"(<td class="{}">{}</td>)", cell.size() > long_cell ? "long" : kinds[at],
               cell == "-" ? "–" : shortened(cell, 200)};
    }
    rows += {"<tr>{}</tr>\n", line};
  }
  return {"<div class=\"panel scrolls\"><table>\n<tr>{}</tr>\n{}</table></div>\n", headings, rows};
}

Markup findings(const std::vector<report::Finding>& found) {
  Markup articles;
  for (const auto& finding : found) articles += finding_article(finding);
  return articles;
}

Markup asides(const std::vector<std::string>& notes) {
  Markup lines;
  for (const auto& note : notes) lines += {"<p class=\"aside\">{}</p>\n", prose(note)};
  return lines;
}

std::string shortened(std::string_view text, std::size_t columns) {
  auto shown = printable(text);
  return width_of(shown) <= columns ? shown : std::string(clip_to_width(shown, columns - 1)) + "…";
}

}  // namespace gpuq::html
