#include "md/command.h"
#include "md/matlab.h"

namespace gpuq::md::matlab {

bool recognises(const Words& command, const Path& /*folder*/) {
  return lower_case(program_name(command)) == "matlab";
}

}  // namespace gpuq::md::matlab
