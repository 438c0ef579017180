#include "report/html/plots.h"

#include <cmath>
#include <utility>

#include "report/figures.h"
#include "report/html/axes.h"
#include "report/html/parts.h"
#include "report/html/style.h"

namespace gpuq::html {
namespace {

constexpr std::size_t longest_name = 48;
constexpr double thinnest_part = 0.3;  // Of a bar, in per cent: a little must not look like nothing.

// In a square of this side, which is then stretched over the plot.
constexpr double side = 1000;

struct Point {
  double x = 0;
  double y = 0;
};

// One for each stretch of known values.
std::vector<std::vector<Point>> strokes_of(const Series& series, Plot::Shape shape, report::Period span,
                                           double top) {
  std::vector<std::vector<Point>> strokes;
  bool follows_gap = true;
  for (const auto& [period, value] : series.pieces) {
    const bool starts_stroke = std::exchange(follows_gap, !value);
    if (!value) continue;
    auto& stroke = starts_stroke ? strokes.emplace_back() : strokes.back();
    const double y = side * (1 - std::max(*value, 0.0) / top);
    if (shape == Plot::Shape::Steps) stroke.push_back({side * span.share_before(period.from), y});
    stroke.push_back({side * span.share_before(period.to), y});
  }
  return strokes;
}

Markup draw_series(const Series& series, const Plot& plot, report::Period span, double top) {
  Markup line;
  Markup area;
  for (const auto& stroke : strokes_of(series, plot.shape, span, top)) {
    Markup points;
    for (const auto& [x, y] : stroke) points += {"L{:.1f} {:.0f}", x, y};
    line += {"M{:.1f} {:.0f}{}", stroke.front().x, stroke.front().y, points};
    area += {"M{:.1f} {}{}V{}Z", stroke.front().x, side, points, side};
  }
  const auto colour = std::min(series.colour, colour_count);
  Markup paths(R"(<path class="line c{}" d="{}"/>)", colour, line);
  // Areas over each other would be mud.
  if (plot.series.size() == 1) paths += {R"(<path class="area c{}" d="{}"/>)", colour, area};
  return paths;
}

Markup draw_scale(const Scale& scale) {
  Markup lines;
  for (const auto& [place, label] : scale.ticks) {
    lines += {R"(<line class="grid" x2="100%" y1="{0:.2f}%" y2="{0:.2f}%"/>)"
              R"(<text x="-8" y="{0:.2f}%" dy="4" text-anchor="end">{1}</text>)",
              100 * (1 - place), label};
  }
  return lines;
}

}  // namespace

Series series_of(const JobHistory& history, std::string name, std::size_t colour, const Figure& figure) {
  Series series{std::move(name), colour};
  Time began{};
  for (const auto& sample : history.samples) {
    const Time ended(sample.ended - history.started);
    const auto value = figure(sample);
    series.pieces.push_back(
        {{std::exchange(began, ended), ended}, value && std::isfinite(*value) ? value : std::nullopt});
  }
  return series;
}

Markup time_plot(const Plot& plot) {
  std::optional<double> most;
  report::Period span;
  Markup key;
  for (const auto& series : plot.series) {
    std::optional<double> peak;
    for (const auto& [period, value] : series.pieces) {
      peak = std::max(peak, value);
      span.to = std::max(span.to, period.to);
    }
    most = std::max(most, peak);
    if (!series.name.empty()) key += key_entry(series.name + (peak ? "" : " (not known)"), series.colour);
  }
  if (!most) return {};

  const bool mark_fits = plot.mark && plot.mark->value <= 8 * std::max(*most, plot.least_top);
  const Scale scale(std::max({*most, plot.least_top, mark_fits ? plot.mark->value : 0}));
  auto drawing = draw_scale(scale);
  drawing += tick_labels(elapsed_ticks(span), "100%");
  Markup paths;
  for (const auto& series : plot.series) paths += draw_series(series, plot, span, scale.top);
  drawing += {R"(<svg viewBox="0 0 {0} {0}" preserveAspectRatio="none">{1}</svg>)", side, paths};
  if (mark_fits) {
    drawing += {R"(<line class="mark" x2="100%" y1="{0:.2f}%" y2="{0:.2f}%"/>)",
                100 * (1 - plot.mark->value / scale.top)};
  }
  if (plot.mark) key += {R"(<li class="{}">{}</li>)", mark_fits ? "dashed" : "bare", plot.mark->label};
  return figure_with(plot.title, plot.unit, key,
                     {R"(<svg class="plot" role="img" aria-label="{} over time, at most {} {}">{}</svg>)",
                      plot.title, report::format_figure(*most), plot.unit, drawing});
}

Bar bar_of(std::string label, std::optional<double> value, std::size_t colour) {
  if (!value || !std::isfinite(*value)) return {std::move(label), "–"};
  return {std::move(label), report::format_figure(*value), {{0, *value, colour}}};
}

Markup bar_chart(const BarChart& chart) {
  std::optional<double> most;
  for (const auto& bar : chart.bars) {
    for (const auto& part : bar.parts) most = std::max(most, std::optional(part.to));
  }
  if (!most) return {};
  const double top = std::max({*most, chart.least_top, 1e-30});

  Markup rows;
  for (const auto& [label, text, parts] : chart.bars) {
    // Without its track, a bar of unknown length does not pass for one of none.
    auto shapes = parts.empty() ? Markup() : Markup(R"(<rect class="track" width="100%" height="100%"/>)");
    for (const auto& [from, to, colour] : parts) {
      shapes += {R"(<rect class="solid c{}" x="{:.2f}%" width="{:.2f}%" height="100%"/>)",
                 std::min(colour, colour_count), 100 * from / top,
                 to > from ? std::max(100 * (to - from) / top, thinnest_part) : 0};
    }
    rows +=
        {"<span title=\"{}\">{}</span><svg aria-hidden=\"true\">{}</svg><span class=\"amount\">{}</span>\n",
         label, shortened(label, longest_name), shapes, text};
  }
  Markup key;
  for (const auto& [meaning, colour] : chart.key) key += key_entry(meaning, colour);
  return figure_with(chart.title, chart.unit, key, {"<div class=\"bars\">\n{}</div>", rows});
}

Markup plot_grid(const std::vector<Markup>& plots) {
  Markup all;
  for (const auto& plot : plots) all += plot;
  return all.empty() ? all : Markup("<div class=\"plots\">\n{}</div>\n", all);
}

Markup key_entry(std::string_view name, std::size_t colour) {
  return {R"(<li class="c{}">{}</li>)", std::min(colour, colour_count), shortened(name, longest_name)};
}

Markup figure_with(std::string_view title, std::string_view unit, const Markup& key, const Markup& drawing) {
  return {
      "<figure><figcaption><h3>{} <small>{}</small></h3><ul class=\"key\">{}</ul></figcaption>\n"
      "{}</figure>\n",
      title, unit, key, drawing};
}

}  // namespace gpuq::html
