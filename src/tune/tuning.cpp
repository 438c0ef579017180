#include "tune/tuning.h"

#include <algorithm>

#include "job/names.h"
#include "os/error.h"

namespace gpuq::tune {
namespace {

constexpr Names<Goal, 2> goal_names{{"fastest", "sampling"}};

std::string cards_of_a_run(const Layout& layout) {
  if (layout.gpus == 0) return "no GPU";
  if (layout.runs > layout.gpus) return fmt::format("1/{} GPU", layout.runs / layout.gpus);
  return count_of(layout.gpus / layout.runs, "GPU");
}

}  // namespace

void Tuning::note(std::string sentence) {
  if (std::ranges::count(notes, sentence) == 0) notes.push_back(std::move(sentence));
}

std::string_view name_of(Goal goal) {
  return goal_names.of(goal);
}

Goal parse_goal(std::string_view text) {
  const auto goal = goal_names.find(lower_case(text));
  if (!goal) fail("'{}' is neither fastest nor sampling", text);
  return *goal;
}

bool competes_for(Goal goal, const Candidate& candidate) {
  return goal == Goal::Sampling || candidate.layout.runs == 1;
}

std::string label_of(const Candidate& candidate) {
  const auto& layout = candidate.layout;
  auto label = fmt::format("{}, {}", cards_of_a_run(layout), count_of(layout.cpus() / layout.runs, "CPU"));
  if (layout.runs > 1) label = fmt::format("{} runs, each {}", layout.runs, label);
  return candidate.variant.label.empty() ? label : label + "; " + candidate.variant.label;
}

}  // namespace gpuq::tune
