#pragma once

// Plots in inline SVG. Places are in per cent, so they fit any width and their lettering keeps its size.
// What is not known is left out, and a plot in which nothing is known is empty.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "job/history.h"
#include "report/html/markup.h"
#include "report/period.h"

namespace gpuq::html {

struct Series {
  struct Piece {
    report::Period period{};  // Counted from the start of its job.
    std::optional<double> value{};
  };

  std::string name{};  // Empty for one that needs no key.
  std::size_t colour = 0;
  std::vector<Piece> pieces{};
};

using Figure = std::function<std::optional<double>(const Sample&)>;
Series series_of(const JobHistory& history, std::string name, std::size_t colour, const Figure& figure);

struct Plot {
  enum class Shape {
    Steps,   // Each value holds for its whole piece.
    Slopes,  // Each was reached at its piece's end.
  };
  struct Mark {
    double value = 0;
    std::string label{};
  };

  std::string title{};
  std::string unit{};
  std::vector<Series> series{};
  Shape shape = Shape::Steps;
  double least_top = 0;
  std::optional<Mark> mark{};  // What the job was given. Drawn unless it would flatten the rest.
};

Markup time_plot(const Plot& plot);

struct Bar {
  struct Part {
    double from = 0;
    double to = 0;
    std::size_t colour = 0;
  };

  std::string label{};
  std::string text{};
  std::vector<Part> parts{};  // None if its length is not known.
};

// A bar from zero, with its figure beside it.
Bar bar_of(std::string label, std::optional<double> value, std::size_t colour);

struct BarChart {
  std::string title{};
  std::string unit{};
  std::vector<Bar> bars{};
  double least_top = 0;
  std::vector<std::pair<std::string, std::size_t>> key{};  // What each colour means.
};

Markup bar_chart(const BarChart& chart);

// Side by side, as far as there is room.
Markup plot_grid(const std::vector<Markup>& plots);

Markup key_entry(std::string_view name, std::size_t colour);
Markup figure_with(std::string_view title, std::string_view unit, const Markup& key, const Markup& drawing);

}  // namespace gpuq::html
