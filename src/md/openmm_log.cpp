#include <algorithm>
#include <cmath>

#include "md/log_format.h"
#include "md/tags.h"

namespace gpuq::md {
namespace {

// Reads the table of a StateDataReporter, whose columns and separator the script chooses.
class OpenMmReader : public RunReader {
 public:
  void read(const Line& line) override {
    if (line.starts("#\"")) {
      read_heading(line.text);
    } else if (line.has_any({"Exception:", "Error:"})) {
      read_error(line);
    } else if (!headings_.empty()) {
      read_row(line);
    }
  }

  RunLog result() const override {
    auto log = log_;
    if (!log.step || !first_) return log;
    const auto steps = static_cast<double>(*log.step - first_->step);
    // The first row comes one interval after the start.
    log.resumed_step = std::max<std::int64_t>(first_->step - interval_, 0);
    if (steps > 0 && first_->time && time_ > first_->time) log.time_step = (*time_ - *first_->time) / steps;
    if (percent_ >= 100.0) {
      if (log.ending != Ending::Failed) log.ending = Ending::Finished;
      log.last_step = log.step;
    } else if (percent_ >= 1.0) {  // It has one decimal, so less would give only a rough total.
      log.last_step = std::llround(static_cast<double>(*log.step) * 100 / *percent_);
    }
    return log;
  }

 private:
  struct Row {
    std::int64_t step = 0;
    std::optional<double> time{};
  };

  // #"Step","Time (ps)"
  void read_heading(std::string_view text) {
    const auto parts = split(text, '"');
    for (std::size_t at = 1; at < parts.size(); at += 2) headings_.emplace_back(parts[at]);
    if (parts.size() > 3 && !trim(parts[2]).empty()) separator_ = trim(parts[2]).front();
  }

  void read_row(const Line& line) {
    const auto cells = separator_ == ' ' ? std::vector<std::string_view>() : split(line.text, separator_);
    if ((separator_ == ' ' ? count_words(line.text) : cells.size()) != headings_.size()) return;
    const auto cell = [&](std::string_view heading) {
      const auto at = static_cast<std::size_t>(std::ranges::find(headings_, heading) - headings_.begin());
      if (at == headings_.size()) return std::string_view();
      return separator_ == ' ' ? word_at(line.text, at) : cells[at];
    };
    if (const auto speed = real_in(cell("Speed (ns/day)")); speed > 0.0) log_.ns_per_day = speed;
    if (const auto elapsed = real_in(cell("Elapsed Time (s)"))) log_.wall_seconds = elapsed;
    const auto step = whole_in(cell("Step"));
    if (!step) return;
    time_ = real_in(cell("Time (ps)"));
    percent_ = real_in(cell("Progress (%)"));
    if (!first_) first_ = Row{.step = *step, .time = time_};
    if (interval_ <= 0) interval_ = *step - first_->step;
    log_.step = step;
  }

  void read_error(const Line& line) {
    if (!line.has_any({"OpenMMException", "is NaN"})) return;
    set_failed(log_, line.quote());
    if (line.has("is NaN")) {
      add_symptom(
          log_, tags::blow_up, line.quote(), "A coordinate or the energy is no longer a number.",
          "Call `simulation.minimizeEnergy()` before the first step, and give the integrator a smaller step: "
          "at most 2 fs with constrained hydrogens, or 4 fs with heavy ones.");
    } else if (line.has("CUDA_ERROR_OUT_OF_MEMORY")) {
      add_symptom(log_, tags::gpu_out_of_memory, line.quote(),
                  "OpenMM could not allocate memory on its GPU.");
    } else if (line.has("CUDA_ERROR_NO_DEVICE")) {
      add_symptom(log_, tags::gpu_not_detected, line.quote(), "OpenMM saw no GPU.");
    } else if (line.has("no registered Platform called")) {
      add_symptom(log_, tags::cpu_only_build, line.quote(),
                  "This OpenMM could not load the platform that was named.",
                  "Install OpenMM's CUDA platform, and check it with `python -m openmm.testInstallation`.");
    }
  }

  Words headings_;
  char separator_ = ' ';
  std::optional<Row> first_;
  std::int64_t interval_ = 0;
  std::optional<double> time_;
  std::optional<double> percent_;
};

Opening openmm_opening(const Line& line) {
  if (line.starts("#\"") &&
      line.has_any({"\"Step\"", "\"Time (ps)\"", "\"Speed (ns/day)\"", "(kJ/mole)\""})) {
    return Opening::Banner;
  }
  return line.starts_any({"openmm.OpenMMException", "simtk.openmm.OpenMMException"}) ? Opening::Fragment
                                                                                     : Opening::None;
}

}  // namespace

const LogFormat openmm_log{
    .engine = "openmm",
    .opening = openmm_opening,
    .reader = []() -> std::unique_ptr<RunReader> { return std::make_unique<OpenMmReader>(); },
    .names = [](const Words& /*command*/) { return LogNames{}; },
};

}  // namespace gpuq::md
