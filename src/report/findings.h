#pragma once

// Judging a report. A finding needs evidence that leaves little doubt: a healthy run gets none.

#include <string_view>
#include <vector>

#include "report/report.h"

namespace gpuq::report {

// Those that take more than a log's word; the others are in md/tags.h. Scripts rely on these words.
namespace tags {
inline constexpr const char* out_of_memory = "out_of_memory";
inline constexpr const char* job_failed = "job_failed";
inline constexpr const char* timed_out = "timed_out";
inline constexpr const char* will_not_finish = "will_not_finish";
inline constexpr const char* wrong_gpu = "wrong_gpu";
inline constexpr const char* gpus_unused = "gpus_unused";
inline constexpr const char* idle_gpu = "idle_gpu";
inline constexpr const char* cpu_starved = "cpu_starved";
inline constexpr const char* stopped_early = "stopped_early";
inline constexpr const char* idle_threads = "idle_threads";
inline constexpr const char* room_on_gpu = "room_on_gpu";
inline constexpr const char* cpus_unused = "cpus_unused";
inline constexpr const char* memory_unused = "memory_unused";
}  // namespace tags

// At most one for each tag.
class Findings {
 public:
  // The first finding of a tag gives the fix; later ones add their evidence to it.
  Finding& add(std::string_view tag, std::vector<std::string> evidence, std::string fix);

  // Null if there is none.
  Finding* find(std::string_view tag);

  // The most important first.
  std::vector<Finding> ranked() const;

 private:
  std::vector<Finding> found_;
};

// In this order, since each builds on what those before it found. All but the first are for jobs only.
void judge_runs(const Report& report, const Machine& machine, Findings& findings);
void judge_cards(const Report& report, const IdleRules& idle, Findings& findings);
void judge_cpus(const Report& report, const Machine& machine, Findings& findings);
void judge_room(const Report& report, const IdleRules& idle, Findings& findings);
void judge_limits(const Report& report, Findings& findings);

// A run in a job with several nodes is taken to spread over them all.
int ranks_on_first_node(const Report& report, const md::RunLog& log);

}  // namespace gpuq::report
