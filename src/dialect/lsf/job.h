#pragma once

#include <map>
#include <optional>
#include <string>

#include "dialect/lsf/dependencies.h"
#include "dialect/lsf/requirements.h"

namespace gpuq::lsf {

struct File {
  std::string name{};
  bool append = true;
};

// What -sp is for a job without it, where MAX_USER_PRIORITY is 100. Each point less is a point of nice.
inline constexpr int usual_priority = 50;

enum class Interaction { None, Streams, Terminal };

// A job in LSF's terms, as its options left it.
struct Job {
  std::optional<std::string> name{};
  std::optional<TaskArray> array{};
  std::optional<std::string> queue{};
  std::optional<std::string> folder{};
  std::optional<std::string> input{};
  std::optional<File> output{};
  std::optional<File> errors{};
  std::optional<std::string> exports{};
  std::optional<int> slots{};
  std::optional<int> hosts{};
  std::optional<Seconds> time{};
  std::optional<Bytes> memory_limit{};
  Requirements requirements{};
  std::optional<GpuRequest> gpu{};
  std::optional<Prerequisite> prerequisite{};
  std::optional<Time> begin{};
  std::optional<int> nice{};
  std::optional<int> warning_signal{};
  std::optional<Seconds> warning_lead{};
  MailWishes mail{.each_task = true};
  Interaction interaction = Interaction::None;
  std::map<std::string, std::string> labels{};
  Words host_names{};
  Words slurm_options{};
  bool exclusive = false;
  bool rerunnable = false;
  bool cancel_if_hopeless = false;
  bool hold = false;
  bool wait = false;
};

}  // namespace gpuq::lsf
