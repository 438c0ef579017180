#pragma once

#include <string>
#include <string_view>

#include "job/allocation.h"
#include "job/units.h"

namespace gpuq {

// A pattern is text with gaps for what is not known until a job starts. Dialects write their file names
// and variables as patterns, in fmt's syntax, so `{id:05}` pads with zeros:
//
//   {id}         the job's number         {cpus}   how many hardware threads it reserved
//   {name}       its name                 {gpus}   its cards' numbers: "2,3"
//   {host}       the machine's name       {gpu_count}
struct PatternValues {
  JobId id{};
  std::string name{};
  std::string host{};
  Allocation allocation{};
};

std::string expand(std::string_view pattern, const PatternValues& values);

// The pattern that expands to exactly `text`. All text from a user goes through this.
std::string literal_pattern(std::string_view text);

}  // namespace gpuq
