#pragma once

// Finding things out before a run starts. Nothing here fails: what cannot be learnt is absent.

#include <optional>
#include <string>

#include "os/file.h"
#include "syntax/text.h"

namespace gpuq::md {

// PATH, or the system's default.
std::string search_path();

// Where a shell would find the program.
std::optional<Path> locate(const std::string& program);

// What a short command prints. It sees no card, and nothing of the job or of an MPI run around it, which it
// might otherwise try to join.
std::optional<std::string> ask(const Words& command);

// The first megabyte of a regular file. A pipe is left for the program that is meant to read it.
std::optional<std::string> read_start_of(const Path& file);

// Whether the file is a compiled program, as opposed to a script.
bool is_compiled(const Path& program);

}  // namespace gpuq::md
