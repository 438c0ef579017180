#pragma once

#include <optional>
#include <string>

#include "os/file.h"

namespace gpuq::os {

// For a file that somebody else could have replaced with anything. Nothing unless it is a plain file, not a
// link, of at most `limit` bytes. It never waits for a writer.
std::optional<std::string> read_plain_file(const Path& path, std::size_t limit);

// Fails if anything is there already.
void write_new_file(const Path& path, std::string_view contents, mode_t mode = 0600);

}  // namespace gpuq::os
