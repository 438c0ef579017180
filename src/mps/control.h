#pragma once

// Speaking to an MPS control daemon. Its protocol is NVIDIA's own, so NVIDIA's program does the talking.

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/file.h"
#include "os/process.h"

namespace gpuq::mps {

inline constexpr const char* control_program = "nvidia-cuda-mps-control";

// The folder through which clients find a daemon.
inline constexpr const char* pipe_variable = "CUDA_MPS_PIPE_DIRECTORY";
inline constexpr const char* log_variable = "CUDA_MPS_LOG_DIRECTORY";

// How the folders of gpuq's daemons begin. TMPDIR may be too long for a socket, or missing on another node.
inline constexpr std::string_view folder_prefix = "/tmp/gpuq-mps-";

// On PATH.
std::optional<Path> find_control_program();

// The pipe folder that this process would join, if it is one of gpuq's.
std::optional<Path> own_pipe_folder();

// An answer that lists servers or clients has a line for each, perhaps among warnings.
std::vector<pid_t> pids_in(std::string_view answer);

class Control {
 public:
  explicit Control(Path pipe_folder) : pipe_folder_(std::move(pipe_folder)) {}

  // Nothing if no daemon answers within a few seconds.
  std::optional<std::string> ask(const std::string& request) const;

  bool answers() const { return ask("get_server_list").has_value(); }
  std::vector<pid_t> servers() const { return pids("get_server_list"); }

  // Takes their work off the cards. A client that dies with work in flight can hang all the others.
  void terminate_clients(const std::optional<std::vector<pid_t>>& only = std::nullopt) const;

 private:
  std::vector<pid_t> pids(const std::string& request) const { return pids_in(ask(request).value_or("")); }

  Path pipe_folder_;
};

// To call before signalling some of a job's processes, while others go on with gpuq's daemon.
void prepare_clients_for(int signal, const std::vector<os::Process>& processes);

}  // namespace gpuq::mps
