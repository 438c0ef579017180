#include "fuzz/target.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <stdexcept>

#include "os/error.h"

namespace gpuq::fuzz {

std::span<const Target> targets() {
  static const std::array all{sbatch_target(),  bsub_target(),         gpuq_target(),     settings_target(),
                              machine_target(), md_log_target(),       md_input_target(), binary_target(),
                              message_target(), slurm_output_target(), query_target(),    system_target()};
  return all;
}

void settle_in(const Path& scratch) {
  std::filesystem::current_path(scratch);
  clearenv();
  for (const auto* name : {"GPUQ_HOME", "HOME", "LSF_ENVDIR", "PATH"}) setenv(name, scratch.c_str(), 1);
  setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
  tzset();
}

const Parser* feed(const Target& target, std::string_view input) {
  const auto parser = std::ranges::find(target.parsers, take_line(input), &Parser::name);
  return parser != target.parsers.end() && succeeds([&] { parser->read(input); }) ? &*parser : nullptr;
}

void require(bool holds, std::string_view property) {
  if (!holds) throw std::logic_error(fmt::format("it is not true that {}", property));
}

void require_success(std::string_view property, const std::function<void()>& step) {
  try {
    step();
  } catch (const Error& error) {
    require(false, fmt::format("{}: {}", property, printable(error.what())));
  }
}

bool succeeds(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::string put(const std::string& name, std::string_view contents) {
  // A file that is emptied and written again would be flushed to the disk.
  std::filesystem::remove(name);
  require_success("the scratch folder can be written", [&] { os::write_file(name, contents); });
  return name;
}

std::string_view take_line(std::string_view& text) {
  const auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

Words words_between(std::string_view text, char separator) {
  const auto words = split(text.substr(0, text.find('\0')), separator);
  return {words.begin(), words.end()};
}

std::string from_windows(std::string_view text) {
  std::string saved = "\uFEFF";
  if (text.starts_with(saved) || text.find('\r') != std::string_view::npos) return std::string(text);
  for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  return saved;
}

}  // namespace gpuq::fuzz
