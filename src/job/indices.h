#pragma once

#include <string>
#include <vector>

namespace gpuq {

inline constexpr int max_task_index = 1'000'000;

// A set of an array's task numbers. A regular one is a few bytes, however many it holds.
struct Indices {
  struct Run {
    int first = 0;
    int last = 0;
    int step = 1;

    bool operator==(const Run&) const = default;
  };

  // From numbers that are ascending and without repeats.
  static Indices of(const std::vector<int>& numbers);

  bool empty() const { return runs.empty(); }
  int size() const;
  int front() const { return runs.front().first; }
  int back() const { return runs.back().last; }
  std::vector<int> numbers() const;

  std::vector<Run> runs{};  // Ascending, and none overlaps the next.
};

bool operator==(const Indices& one, const Indices& other);
Indices operator&(const Indices& one, const Indices& other);
Indices operator-(const Indices& all, const Indices& removed);

// 0, 1 and so on, `count` of them.
std::vector<int> numbers_below(std::size_t count);

// "1-7:2,10"
std::string format_indices(const Indices& indices);

}  // namespace gpuq
