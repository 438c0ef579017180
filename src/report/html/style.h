#pragma once

#include "report/html/markup.h"

namespace gpuq::html {

Markup style_sheet();

// Its classes c0 to c7 are colours that can be told apart; any later number gives the grey of c8.
inline constexpr std::size_t colour_count = 8;

}  // namespace gpuq::html
