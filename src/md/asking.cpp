#include "md/asking.h"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "os/capture.h"
#include "os/error.h"

namespace gpuq::md {
namespace {

// A large program's first start from a network disk is slow.
constexpr std::chrono::seconds patience_with_programs{20};

bool belongs_to_run(const os::Environment::value_type& variable) {
  constexpr auto prefixes =
      std::to_array({"PMI_", "PMIX_", "OMPI_", "MPI_LOCAL", "MV2_COMM_", "SLURM_", "LSB_", "HYDRA_"});
  if (variable.first.starts_with("SLURM_CONF")) return false;  // srun needs it even to list its plugins.
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return variable.first.starts_with(prefix); });
}

std::optional<std::string> read_regular_file(const Path& path, std::size_t limit) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return std::nullopt;
  const os::Fd file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  return file ? std::optional(os::read_all(file.get(), limit)) : std::nullopt;
}

}  // namespace

std::string search_path() {
  return os::variable("PATH").value_or("/bin:/usr/bin");
}

std::optional<Path> locate(const std::string& program) {
  return os::find_program(program, search_path(), {});
}

std::optional<std::string> ask(const Words& command) {
  auto environment = os::current_environment();
  std::erase_if(environment, belongs_to_run);
  environment["CUDA_VISIBLE_DEVICES"] = "";
  try {
    return os::capture(command, patience_with_programs, environment).output;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<std::string> read_start_of(const Path& file) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  auto text = read_regular_file(file, 1 << 20);
  if (text && text->starts_with(byte_order_mark)) text->erase(0, byte_order_mark.size());
  return text;
}

bool is_compiled(const Path& program) {
  return read_regular_file(program, 4).value_or("").starts_with("\177ELF");
}

}  // namespace gpuq::md
