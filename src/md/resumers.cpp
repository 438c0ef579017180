#include <algorithm>
#include <vector>

#include "md/resumer.h"

namespace gpuq::md {

const Resumer* resumer_of(std::string_view engine) {
  static const std::vector<Resumer> resumers{};
  const auto found = std::ranges::find(resumers, engine, &Resumer::engine);
  return found == resumers.end() ? nullptr : &*found;
}

}  // namespace gpuq::md
