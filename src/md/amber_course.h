#pragma once

// From a user's command and input to the course of a continued run, and to the input of each of its parts.

#include "md/amber_input.h"
#include "md/amber_parts.h"

namespace gpuq::md::amber {

// Fails, naming the setting, if the run cannot be continued.
Course plan_course(const Words& command, const Input& input, const Path& folder);

// Covers the starting coordinates too, which matter no more once a job has begun from them.
std::string starting_digest(const Course& course, const Words& command, const Path& folder);

// The steps from one restart file to the next.
std::int64_t restart_interval(const Course& course, const Input& input, bool on_gpu);

std::string input_of_part(const Course& course, const Input& input, int part, const Heading& heading,
                          std::int64_t interval);

}  // namespace gpuq::md::amber
