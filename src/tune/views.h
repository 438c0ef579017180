#pragma once

// A tuning for people.

#include <string>
#include <vector>

#include "tune/scripts.h"
#include "tune/tuning.h"

namespace gpuq::tune {

// For a terminal. Users' text is made printable.
std::string tuning_text(const Tuning& tuning, Directives directives);
std::string list_text(const std::vector<Tuning>& tunings);

std::string tuning_page(const Tuning& tuning, Directives directives);

}  // namespace gpuq::tune
