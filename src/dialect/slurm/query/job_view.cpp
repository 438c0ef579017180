#include "dialect/slurm/query/job_view.h"

#include <algorithm>
#include <cmath>

#include "dialect/slurm/query/unmet_dependencies.h"
#include "dialect/slurm/shards.h"
#include "job/segments.h"
#include "syntax/amounts.h"

namespace gpuq::slurm::query {
namespace {

// Tasks that share a record have no one number, and Slurm shows this in its place.
std::string without_task(std::string_view pattern) {
  std::string known;
  while (!pattern.empty()) {
    const bool is_task = pattern.starts_with("{task");
    const std::size_t length = pattern.starts_with("{{") ? 2 : 1;
    known += is_task ? "4294967294" : pattern.substr(0, length);
    pattern.remove_prefix(is_task ? pattern.find('}') + 1 : length);
  }
  return known;
}

// Slurm writes a stride only for a long one that stands alone. Otherwise it lists the numbers, as this does
// while there are few enough to read.
std::string task_list(const Indices& tasks) {
  const bool is_long_stride = tasks.runs.size() == 1 && tasks.size() > 5 && tasks.back() - tasks.front() > 10;
  if (is_long_stride || tasks.size() > 100) return format_indices(tasks);
  Indices plain;
  for (const int index : tasks.numbers()) {
    if (!plain.empty() && plain.back() == index - 1)
      plain.runs.back().last = index;
    else
      plain.runs.push_back({index, index, 1});
  }
  return format_indices(plain);
}

}  // namespace

const std::vector<JobRecord>& Scene::parts_of(const JobRef& job) {
  const auto [place, is_new] = parts_.try_emplace(label_of(job));
  if (is_new) place->second = backend_.jobs({.jobs = {job}});
  return place->second;
}

std::string JobView::label(const std::string& key, std::string_view absent) const {
  const auto found = spec().labels.find(key);
  return found != spec().labels.end() && !found->second.empty() ? found->second : std::string(absent);
}

std::string JobView::id() const {
  if (!record_->array) return std::to_string(array_id());
  const bool is_one = task_ || record_->array->tasks.size() == 1;
  return is_one ? fmt::format("{}_{}", array_id(), tasks()) : fmt::format("{}_[{}]", array_id(), tasks());
}

std::string JobView::tasks() const {
  if (!record_->array) return "";
  if (task_ || record_->array->tasks.size() == 1) return std::to_string(first_task());
  const auto& throttle = spec().array_throttle;
  return task_list(record_->array->tasks) + (throttle ? fmt::format("%{}", *throttle) : "");
}

std::int64_t JobView::array_id() const {
  return format_as(record_->array ? record_->array->id : record_->id);
}

int JobView::first_task() const {
  return task_.value_or(record_->array ? record_->array->tasks.front() : 0);
}

State JobView::state() const {
  if (is_suspended(*record_)) return suspended;
  const bool is_ending = record_->cancel_requested || record_->requeue_as;
  return record_->state == JobState::Running && is_ending ? completing : slurm_state(record_->state);
}

std::string JobView::dependency() const {
  return is_pending() ? unmet_dependencies(*record_, *scene_) : "";
}

double JobView::points() const {
  const auto& reason = record_->wait_reason;
  return reason && reason->rank ? reason->rank->points() : 0;
}

// Slurm's priorities are positive, and 0 means held.
std::int64_t JobView::priority() const {
  constexpr std::int64_t without_points = 1'000'000;
  if (record_->state == JobState::Held) return 0;
  return std::max<std::int64_t>(without_points + std::llround(points()), 1);
}

Time JobView::submitted() const {
  return last_queued(*record_);
}

std::optional<Time> JobView::eligible() const {
  using enum WaitReason::Kind;
  const auto kind = record_->wait_reason ? record_->wait_reason->kind : Turn;
  if (kind == Held || kind == Dependency || kind == Hopeless || kind == Throttle) return std::nullopt;
  return std::max(submitted(), spec().not_before.value_or(Time()));
}

std::optional<Time> JobView::started() const {
  return record_->started ? record_->started : ended();
}

std::optional<Time> JobView::ended() const {
  return record_->outcome ? std::optional(record_->outcome->ended) : std::nullopt;
}

std::optional<Time> JobView::expected_start() const {
  if (!is_pending()) return started();
  if (const auto& reason = record_->wait_reason; reason && reason->expected_start)
    return reason->expected_start;
  return eligible() > std::max(now(), submitted()) ? eligible() : std::nullopt;
}

std::optional<Time> JobView::expected_end() const {
  if (ended()) return ended();
  const auto start = expected_start();
  return start && spec().time_limit
             ? std::optional(*start + *spec().time_limit + time_suspended(*record_, now()))
             : std::nullopt;
}

Seconds JobView::run_time() const {
  if (!record_->started) return Seconds(0);
  return seconds_between(*record_->started + time_suspended(*record_, now()), ended().value_or(now()));
}

Resources JobView::requested() const {
  const auto& request = spec().request;
  return {request.cpus.value_or(std::max(request.gpus, 1)), request.memory,
          request.card_parts > 0 ? 0 : request.gpus, shards_in(request.card_parts)};
}

Resources JobView::resources() const {
  const auto& given = record_->allocation;
  if (!given) return requested();
  return {static_cast<int>(given->cpus.size()),
          given->memory > 0 ? std::optional(given->memory) : std::nullopt,
          given->card_parts > 0 ? 0 : static_cast<int>(given->gpus.size()), shards_in(given->card_parts)};
}

Bytes JobView::least_memory() const {
  if (label("memory_per") == "gpu") return 0;
  if (label("memory_per") == "cpu") return to_integer(label("memory_each_mb")).value_or(0) * mebibyte;
  return spec().request.memory.value_or(0);
}

int JobView::cpus_per_task() const {
  if (const auto cpus = to_integer(label("cpus_per_task"))) return static_cast<int>(*cpus);
  // The other dialects have no tasks: such a job is one, with all its CPUs.
  return spec().dialect == "slurm" ? 1 : spec().request.cpus.value_or(1);
}

std::string JobView::gres(std::string_view per) const {
  const auto& request = spec().request;
  if (request.gpus == 0 || label("gres_per", "node") != per) return "";
  if (request.card_parts > 0) return "gres:" + shards_text(request.card_parts, request.gpu_type);
  const auto type = request.gpu_type.empty() ? "" : request.gpu_type + ':';
  return label("gres", fmt::format("gres:gpu:{}{}", type, request.gpus));
}

std::string JobView::memory_per_gpu() const {
  return label("memory_per") == "gpu" ? "gres:gpu:" + label("memory_each_mb") : "";
}

std::string JobView::command() const {
  return spec().command.empty() ? "(null)" : spec().command;
}

std::string JobView::path_of(const std::string& pattern) const {
  const bool is_shared = record_->array && record_->array->tasks.size() > 1;
  return output_path({is_shared ? without_task(pattern) : pattern}, *record_);
}

std::string JobView::output_file() const {
  return path_of(spec().output.pattern);
}

std::string JobView::error_file() const {
  return path_of(spec().errors.value_or(spec().output).pattern);
}

std::string JobView::input_file() const {
  return spec().input ? path_of(*spec().input) : "/dev/null";
}

std::vector<StepRecord> JobView::steps() const {
  auto steps = record_->steps;
  if (record_->started && is_batch()) {
    steps.insert(steps.begin(), {batch_step, "batch", 1, resources().cpus, record_->allocation->gpus,
                                 *record_->started, record_->outcome});
  }
  return steps;
}

std::optional<Outcome> JobView::derived_outcome() const {
  std::optional<Outcome> worst;
  for (const auto& step : record_->steps) {
    if (step.outcome && (!worst || exit_status(*step.outcome) > exit_status(*worst))) worst = step.outcome;
  }
  return worst;
}

std::string step_name(const StepRecord& step) {
  return step.number == batch_step ? "batch" : std::to_string(step.number);
}

std::string exit_text(const std::optional<Outcome>& outcome) {
  return outcome ? fmt::format("{}:{}", outcome->exit_code.value_or(0), outcome->signal.value_or(0)) : "0:0";
}

Seconds seconds_between(Time start, Time end) {
  return std::max(Seconds(0), std::chrono::floor<Seconds>(end) - std::chrono::floor<Seconds>(start));
}

}  // namespace gpuq::slurm::query
