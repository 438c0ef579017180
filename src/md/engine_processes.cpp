#include "md/engine_processes.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "os/error.h"

namespace gpuq::md {
namespace {

std::optional<Invocation> invocation_of(pid_t pid, std::string_view arguments) {
  if (arguments.ends_with('\0')) arguments.remove_suffix(1);
  const auto words = split(arguments, '\0');
  std::error_code gone;
  Invocation found{.command = {words.begin(), words.end()},
                   .folder = std::filesystem::read_symlink(fmt::format("/proc/{}/cwd", pid), gone)};
  const auto* engine = gone ? nullptr : engine_of(found.command, found.folder);
  if (engine == nullptr) return std::nullopt;
  found.engine = engine->name;
  constexpr std::string_view name = "CUDA_VISIBLE_DEVICES=";
  const auto environment = os::read_process_file(pid, "environ");
  for (const auto variable : split(environment, '\0')) {
    if (variable.starts_with(name)) found.visible_devices = variable.substr(name.size(), 4096);
  }
  return found;
}

std::optional<std::string> file_behind(const Path& descriptor) {
  std::error_code gone;
  auto target = std::filesystem::read_symlink(descriptor, gone).string();
  if (!target.starts_with('/') || target.starts_with("/dev/") != target.starts_with("/dev/shm/"))
    return std::nullopt;
  return std::filesystem::is_regular_file(target, gone) ? std::optional(target) : std::nullopt;
}

// Quotes only part words here, so that the inside of `bash -c '...'` is read too.
std::vector<Words> simple_commands(std::string_view script) {
  std::vector<Words> commands(1);
  std::string word;
  for (std::size_t at = 0; at <= script.size(); ++at) {
    const char letter = at < script.size() ? script[at] : '\n';
    if (letter == '#' && word.empty()) {
      at = std::min(script.find('\n', at), script.size()) - 1;
    } else if (std::string_view(" \t\r\n;&|()'\"\\").find(letter) == std::string_view::npos) {
      word += letter;
    } else {
      if (!word.empty()) commands.back().push_back(std::exchange(word, ""));
      if (letter == '\\') ++at;
      const bool ends = std::string_view("\n;&|").find(letter) != std::string_view::npos;
      if (ends && !commands.back().empty()) commands.emplace_back();
    }
  }
  return commands;
}

}  // namespace

bool is_due(int look) {
  return look < 4 || look % 4 == 0;
}

std::vector<Invocation> EngineProcesses::among(const std::vector<os::Process>& processes) {
  std::map<os::ProcessId, Known> present;
  std::vector<Invocation> found;
  for (const auto& process : processes) {
    auto& known = present[process.id] = std::move(known_[process.id]);
    // A shell may become the program at any time, by exec.
    if (is_due(known.looks++)) {
      auto arguments = os::read_process_file(process.id.pid, "cmdline");
      if (!arguments.empty() && arguments != known.arguments) {
        known.invocation = invocation_of(process.id.pid, arguments);
        known.arguments = std::move(arguments);
      }
    }
    if (!known.invocation) continue;
    auto same = std::ranges::find_if(found, [&](const Invocation& other) {
      return other.command == known.invocation->command && other.folder == known.invocation->folder;
    });
    if (same == found.end()) same = found.insert(same, *known.invocation);
    same->processes.push_back(process.id);
  }
  known_ = std::move(present);
  return found;
}

std::vector<std::string> files_written(pid_t pid) {
  std::vector<std::string> files;
  std::error_code gone;
  std::filesystem::directory_iterator entry(fmt::format("/proc/{}/fd", pid), gone);
  for (; !gone && entry != std::filesystem::directory_iterator(); entry.increment(gone)) {
    const auto& descriptor = entry->path();
    if (descriptor.filename() == "1" || descriptor.filename() == "2") continue;
    // The link's own permissions tell how the file was opened.
    struct stat link{};
    if (lstat(descriptor.c_str(), &link) != 0 || (link.st_mode & S_IWUSR) == 0) continue;
    if (auto file = file_behind(descriptor)) files.push_back(std::move(*file));
  }
  return files;
}

std::vector<std::string> screen_files(pid_t pid, const std::vector<os::Process>& processes) {
  std::vector<std::string> files;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    auto writer = pid;
    for (std::size_t depth = 0; depth < processes.size(); ++depth) {
      const auto process = std::ranges::find(processes, writer, [](const auto& each) { return each.id.pid; });
      if (process == processes.end()) break;
      if (auto file = file_behind(fmt::format("/proc/{}/fd/{}", writer, stream))) {
        if (std::ranges::count(files, *file) == 0) files.push_back(std::move(*file));
        break;
      }
      writer = process->parent;
    }
  }
  return files;
}

std::vector<Invocation> invocations_in(std::string_view script, const Path& folder) {
  constexpr std::size_t longest_script = std::size_t{256} * 1024;
  constexpr std::ptrdiff_t longest_launcher = 16;
  std::vector<Invocation> found;
  auto present = folder;
  for (const auto& words : simple_commands(script.substr(0, longest_script))) {
    if (words.size() >= 2 && words[words.size() - 2] == "cd" && present.native().size() < PATH_MAX)
      present = (present / words.back()).lexically_normal();
    for (auto start = words.begin(); start != words.end() && start - words.begin() < longest_launcher;
         ++start) {
      Words command(start, words.end());
      const auto* engine = engine_of(command, present);
      if (engine == nullptr) continue;
      found.push_back(
          {.engine = std::string(engine->name), .command = std::move(command), .folder = present});
      break;
    }
  }
  return found;
}

}  // namespace gpuq::md
