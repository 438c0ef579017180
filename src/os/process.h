#pragma once

// Other processes, as /proc shows them. Any of them may end at any moment, so nothing here fails.

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuq::os {

// Pids are reused. With the start time, one names a single process until the next boot.
struct ProcessId {
  pid_t pid = 0;
  std::uint64_t start_time = 0;

  auto operator<=>(const ProcessId&) const = default;
};

struct Process {
  ProcessId id{};
  pid_t parent = 0;
  pid_t session = 0;
  std::int64_t resident_bytes = 0;
};

std::string boot_id();

// One under /proc, up to about `limit` bytes. Empty if it cannot be read.
std::string read_kernel_file(const std::string& path, std::size_t limit = std::string::npos);

// Likewise, such as "comm" or "environ".
std::string read_process_file(pid_t pid, std::string_view name);

// A process that has exited and only awaits its parent counts as gone.
std::optional<Process> find_process(pid_t pid);
bool is_alive(ProcessId id);
std::vector<Process> all_processes();

// The processes in `table` that descend from any of `ancestors`.
std::vector<Process> descendants(const std::vector<Process>& table, std::vector<pid_t> ancestors);

bool started_with_variable(pid_t pid, std::string_view name, std::string_view value);
bool holds_memory_file(pid_t pid, std::string_view name);

// Its share of the memory that no file backs. Exact, where resident size counts shared pages in full, but
// slow.
std::int64_t proportional_bytes(pid_t pid);

// Does nothing if the pid has passed to another process.
void send_signal(ProcessId id, int signal);

}  // namespace gpuq::os
