#include <algorithm>
#include <vector>

#include "md/amber_resumer.h"
#include "md/gromacs_resumer.h"
#include "md/resumer.h"

namespace gpuq::md {

const Resumer* resumer_of(std::string_view engine) {
  static const std::vector<Resumer> resumers{amber::resumer(), gromacs::resumer()};
  const auto found = std::ranges::find(resumers, engine, &Resumer::engine);
  return found == resumers.end() ? nullptr : &*found;
}

}  // namespace gpuq::md
