#pragma once

// Telling whether a file has changed, from one segment of a job to another. Nothing here fails.

#include <string>

#include "os/file.h"

namespace gpuq::md {

bool is_there(const Path& file);

// Its size and a digest of both its ends, so that a copy has the same. Empty unless it is a regular file.
std::string stamp_of(const Path& file);

// The same on every machine and in every release.
std::string digest_of(std::string_view bytes);

}  // namespace gpuq::md
