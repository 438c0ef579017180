#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "os/fd.h"

namespace gpuq {
using Path = std::filesystem::path;
}

namespace gpuq::os {

Fd open_file(const Path& path, int flags, mode_t mode = 0600);

// Fails if the file cannot be read or holds more than `limit` bytes.
std::string read_file(const Path& path, std::size_t limit = std::string::npos);

// Nothing if the file cannot be opened.
std::optional<std::string> try_read_file(const Path& path);

void write_file(const Path& path, std::string_view contents, mode_t mode = 0600);

// Readers see the old contents or the new, never a part. The new are on disk once the result is synced.
Fd replace_file(const Path& path, std::string_view contents);

// Makes the folder, for its owner alone, and any missing parents.
void make_private_folder(const Path& path);

// Where execvp would find `name`, given this PATH and working folder.
std::optional<Path> find_program(const std::string& name, std::string_view search_path, const Path& folder);

}  // namespace gpuq::os
