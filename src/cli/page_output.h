#pragma once

#include <optional>
#include <string_view>

#include "os/file.h"
#include "syntax/options.h"

namespace gpuq::cli {

// The --html option of every command that writes a page.
Option html_option(std::optional<Path>& target);

// To standard output if the file is "-". Fails rather than replace anything but a page: the word after
// --html is easily a log that was meant to be read.
void write_page(const Path& file, std::string_view page);

}  // namespace gpuq::cli
