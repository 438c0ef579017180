#include "md/build.h"
#include "md/command.h"
#include "md/matlab.h"

namespace gpuq::md::matlab {

bool recognises(const Words& command, const Path& /*folder*/) {
  return lower_case(program_name(command)) == "matlab";
}

// It is not asked, since starting it takes a licence. Its workers are its own business.
void read_build(std::string_view /*answer*/, Build& build) {
  build.mpi = false;
}

}  // namespace gpuq::md::matlab
