#pragma once

// From a user's command and input to the course of a continued run, and to the input of each of its parts.

#include "md/amber_input.h"
#include "md/amber_parts.h"

namespace gpuq::md::amber {

// Set in front of a stage's command, it has the stage run in one piece.
inline constexpr const char* uncut_variable = "GPUQ_UNCUT";

// Fails, naming the flag, if no input could be continued with this command.
void vet_command(const Words& command, const Path& folder);

// Why this input can only be run in one piece, and what to do. Nothing if it need not be told to.
std::optional<std::string> refusal_to_cut(const Input& input, const Path& folder);

// Fails, naming the setting, if the run cannot be continued.
Course plan_course(const Words& command, const Input& input, const Path& folder);

// Tells one run from another, so it covers the starting coordinates and the seed too. They matter no more
// once a job has begun from them.
std::string starting_digest(const Course& course, const Input& input, const Words& command,
                            const Path& folder);

// The steps from one restart file to the next.
std::int64_t restart_interval(const Course& course, const Input& input, bool on_gpu);

std::string input_of_part(const Course& course, const Input& input, int part, const Heading& heading,
                          std::int64_t interval);

}  // namespace gpuq::md::amber
