#pragma once

#include <map>
#include <string>

#include "cli/catalogue.h"

namespace gpuq::cli {

// Each page's text, by its place below a `man` folder. Only gpuq's own commands have pages, so that `man
// sbatch` is always Slurm's. The page on settings is made from the text of examples/gpuq.toml.
std::map<std::string, std::string> man_pages(Commands commands, std::string_view example_settings);

}  // namespace gpuq::cli
