#pragma once

#include <vector>

#include "cli/top/columns.h"
#include "cli/top/scene.h"

namespace gpuq::cli {

// The lines of one picture, which fit the canvas. Lesser columns and later rows give way.
std::vector<Row> draw_frame(const Scene& scene, const Canvas& canvas);

}  // namespace gpuq::cli
