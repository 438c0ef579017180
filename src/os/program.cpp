#include "os/program.h"

#include "os/spawn.h"

namespace gpuq::os {

Path program_path() {
  constexpr std::string_view mark_of_replaced = " (deleted)";
  std::string path = std::filesystem::read_symlink(this_program);
  if (path.ends_with(mark_of_replaced)) path.resize(path.size() - mark_of_replaced.size());
  return path;
}

}  // namespace gpuq::os
