#include "job/indices.h"

#include <fmt/core.h>

#include <algorithm>

namespace gpuq {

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

bool Indices::contains(int index) const {
  const auto run = std::ranges::lower_bound(runs, index, {}, &Run::last);
  return run != runs.end() && run->first <= index && (index - run->first) % run->step == 0;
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
  return one.runs == other.runs || (one.size() == other.size() && one.numbers() == other.numbers());
}

Indices operator&(const Indices& one, const Indices& other) {
  const bool one_is_smaller = one.size() < other.size();
  auto common = (one_is_smaller ? one : other).numbers();
  std::erase_if(common, [&](int index) { return !(one_is_smaller ? other : one).contains(index); });
  return Indices::of(common);
}

Indices operator-(const Indices& all, const Indices& removed) {
  // Every start of a task takes the first, so that must not cost as much as the array is long.
  if (!all.empty() && removed.size() == 1 && removed.front() == all.front()) {
    auto rest = all;
    auto& run = rest.runs.front();
    run.first += run.step;
    if (run.first > run.last) rest.runs.erase(rest.runs.begin());
    return rest;
  }
  auto rest = all.numbers();
  std::erase_if(rest, [&](int index) { return removed.contains(index); });
  return Indices::of(rest);
}

std::string format_indices(const Indices& indices) {
  std::string text;
  for (const auto& [first, last, step] : indices.runs) {
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (last > first) text += step == 1 ? fmt::format("-{}", last) : fmt::format("-{}:{}", last, step);
  }
  return text;
}

}  // namespace gpuq
