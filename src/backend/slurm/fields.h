#pragma once

// The values that Slurm's listings print. What is not understood gives nothing, so that one odd job of
// somebody else's does not hide the rest.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/record.h"

namespace gpuq::cluster {

// Empty for "(null)", "N/A" and "None assigned".
std::string_view unless_blank(std::string_view text);

int count_in(std::string_view text, int otherwise);
std::optional<Time> time_in(std::string_view text);
std::optional<Seconds> limit_in(std::string_view text);

// Sets `array` and the throttle from "3" or "3-9:2,12%4".
void set_array(JobRecord& job, JobId array, std::string_view tasks);

// Sets `started`, the hosts and a bare allocation, unless the list of nodes is blank.
void set_start(JobRecord& job, std::optional<Time> started, std::string_view nodes);

// The state that one of Slurm's names stands for, such as "NODE_FAIL" or "CANCELLED by 1000".
JobState state_in(std::string_view text);

// Sets the outcome of a job that has finished, once `set_start` has been called.
void set_outcome(JobRecord& job, std::string_view state, std::optional<Time> ended, int exit_code,
                 int signal);

// The value for one resource in "cpu=2,mem=2G,gres/gpu=1"; empty if it has none.
std::string_view resource_in(std::string_view resources, std::string_view name);

// One entry of "gpu:k20m:4(S:0-1),mps:400", as nodes' and jobs' generic resources are written.
struct GpuEntry {
  std::string type{};
  int count = 0;
  std::vector<int> numbers{};  // In its brackets: sockets, or cards' indices.
};
std::vector<GpuEntry> gpus_in(std::string_view resources, std::string_view name = "gpu");

// What gpuq puts in a job's comment, before the user's own, to know the job again.
struct Tag {
  std::string request{};  // The name of its folder.
  std::string queue{};    // As the user named it, if that is not its partition's name.
};
std::string comment_with(const Tag& tag, std::string_view users_comment);
std::optional<Tag> tag_in(std::string_view comment);

}  // namespace gpuq::cluster
