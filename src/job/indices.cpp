#include "job/indices.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "job/units.h"

namespace gpuq {
namespace {

// The run's numbers from `low` to `high`. If there are none, it ends before it starts.
Indices::Run within(const Indices::Run& run, int low, int high) {
  const auto [first, last, step] = run;
  if (std::min(high, last) < first) return {1, 0, 1};
  return {first + round_up(std::max(low - first, 0), step),
          first + (std::min(high, last) - first) / step * step, step};
}

// Of a run that lies between the ends of `cut`, the numbers that fall in its gaps.
Indices spared_by(const Indices::Run& cut, const Indices::Run& run) {
  const auto is_cut = [&](int index) { return (index - cut.first) % cut.step == 0; };
  if (run.step % cut.step == 0) return is_cut(run.first) ? Indices{} : Indices{{run}};
  auto numbers = Indices{{run}}.numbers();
  std::erase_if(numbers, is_cut);
  return Indices::of(numbers);
}

}  // namespace

Indices Indices::of(const std::vector<int>& numbers) {
  Indices indices;
  for (std::size_t first = 0; first < numbers.size();) {
    const int step = first + 1 < numbers.size() ? numbers[first + 1] - numbers[first] : 1;
    auto last = first;
    while (last + 1 < numbers.size() && numbers[last + 1] - numbers[last] == step) ++last;
    if (step > 1 && last == first + 1) last = first;  // Any two numbers are a stride apart.
    indices.runs.push_back({numbers[first], numbers[last], last == first ? 1 : step});
    first = last + 1;
  }
  return indices;
}

int Indices::size() const {
  int count = 0;
  for (const auto& [first, last, step] : runs) count += (last - first) / step + 1;
  return count;
}

std::vector<int> Indices::numbers() const {
  std::vector<int> all;
  all.reserve(size());
  for (const auto& [first, last, step] : runs) {
    for (int index = first; index <= last; index += step) all.push_back(index);
  }
  return all;
}

bool operator==(const Indices& one, const Indices& other) {
  return one.size() == other.size() && (one - other).empty();
}

Indices operator&(const Indices& one, const Indices& other) {
  return one - (one - other);
}

// Run by run, since every start and end of a task comes here and must not cost as much as the array is long.
Indices operator-(const Indices& all, const Indices& removed) {
  Indices rest;
  for (auto run : all.runs) {
    auto cut = std::ranges::lower_bound(removed.runs, run.first, {}, &Indices::Run::last);
    for (; cut != removed.runs.end() && cut->first <= run.last; ++cut) {
      const auto overlap = within(run, cut->first, cut->last);
      if (overlap.first > overlap.last) continue;
      if (run.first < overlap.first) rest.runs.push_back(within(run, run.first, overlap.first - 1));
      const auto spared = spared_by(*cut, overlap);
      rest.runs.insert(rest.runs.end(), spared.runs.begin(), spared.runs.end());
      run.first = overlap.last + run.step;
    }
    if (run.first <= run.last) rest.runs.push_back(run);
  }
  return rest;
}

std::vector<int> numbers_below(std::size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::string format_indices(const Indices& indices) {
  std::string text;
  for (const auto& [first, last, step] : indices.runs) {
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (last == first + step && step > 1)
      text += fmt::format(",{}", last);
    else if (last > first)
      text += step == 1 ? fmt::format("-{}", last) : fmt::format("-{}:{}", last, step);
  }
  return text;
}

}  // namespace gpuq
