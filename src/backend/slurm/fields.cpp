#include "backend/slurm/fields.h"

#include <algorithm>
#include <array>
#include <utility>

#include "syntax/amounts.h"
#include "syntax/host_list.h"
#include "syntax/job_refs.h"
#include "syntax/slurm_values.h"

namespace gpuq::cluster {
namespace {

constexpr std::string_view tag_prefix = "gpuq:";
constexpr std::size_t most_gpu_kinds = 64;

struct StateName {
  std::string_view name;
  JobState state;
  std::string_view cause{};
};

// Any other is one of the many that a job passes through while it holds its nodes.
constexpr auto slurm_states = std::to_array<StateName>({
    {"PENDING", JobState::Waiting},
    {"REQUEUED", JobState::Waiting},
    {"REQUEUE_FED", JobState::Waiting},
    {"REQUEUE_HOLD", JobState::Held},
    {"RESV_DEL_HOLD", JobState::Held},
    {"SPECIAL_EXIT", JobState::Held},
    {"COMPLETED", JobState::Completed},
    {"FAILED", JobState::Failed},
    {"CANCELLED", JobState::Cancelled},
    {"REVOKED", JobState::Cancelled, "another cluster of the federation ran it"},
    {"TIMEOUT", JobState::TimedOut, "it reached its time limit"},
    {"DEADLINE", JobState::TimedOut, "it could not end by its deadline"},
    {"OUT_OF_MEMORY", JobState::OutOfMemory, "it used more memory than it had asked for"},
    {"NODE_FAIL", JobState::Interrupted, "its node failed"},
    {"BOOT_FAIL", JobState::Interrupted, "its node did not boot"},
    {"PREEMPTED", JobState::Interrupted, "Slurm gave its node to a more urgent job"},
});

StateName meaning_of_state(std::string_view text) {
  const auto* const found = std::ranges::find(slurm_states, text.substr(0, text.find(' ')), &StateName::name);
  return found == slurm_states.end() ? StateName{text, JobState::Running} : *found;
}

// In newer releases the shards in use are given card by card, as "4/8,0/8", and "-/8" is a card that is held
// whole. A node has one such list for each type, so `next_card` carries the count from one to the next.
std::vector<int> cards_with_shards(std::string_view list, int& next_card) {
  std::vector<int> cards;
  for (const auto given : split(list, ',')) {
    if (to_integer(given.substr(0, given.find('/'))) > 0) cards.push_back(next_card);
    ++next_card;
  }
  return cards;
}

// "gpu:k20m:4", "gres:gpu:2", "gres/gpu:k20m=2" or "gpu:(null):1(IDX:3)", by the release and the field.
std::optional<GpuEntry> gpu_entry_in(std::string entry, std::string_view name, int& next_card) {
  GpuEntry gpus{.count = 1};
  if (const auto open = entry.rfind('('); entry.ends_with(')') && open != std::string::npos) {
    const auto note = entry.substr(open + 1, entry.size() - open - 2);
    const auto numbers = std::string_view(note).substr(note.find(':') + 1);
    if (!numbers.empty() && numbers.find_first_not_of("0123456789,-") == std::string_view::npos)
      gpus.numbers = parse_ranges(numbers);
    if (entry.starts_with(name) && !note.starts_with("IDX:") && note.find('/') != std::string::npos)
      gpus.numbers = cards_with_shards(note, next_card);
    entry.erase(open);
  }
  std::ranges::replace_if(entry, [](char letter) { return letter == '/' || letter == '='; }, ':');
  auto parts = split(entry, ':');
  std::erase_if(parts, [](auto part) { return part == "gres" || part == "no_consume" || part == "(null)"; });
  if (parts.empty() || parts[0] != name) return std::nullopt;
  if (parts.size() > 1 && to_integer(parts.back())) {
    gpus.count = count_in(parts.back(), 0);
    parts.pop_back();
  }
  if (parts.size() > 1) gpus.type = parts[1];
  return gpus;
}

}  // namespace

std::string_view unless_blank(std::string_view text) {
  return text == "(null)" || text == "N/A" || text == "None assigned" ? "" : text;
}

int count_in(std::string_view text, int otherwise) {
  const auto number = to_integer(text.substr(0, text.find('-')));  // A waiting job may take "2-4" nodes.
  return number && *number <= max_count ? static_cast<int>(*number) : otherwise;
}

std::optional<Time> time_in(std::string_view text) {
  constexpr std::int64_t year_10000 = 253'402'300'800;
  const auto seconds = to_integer(text);
  return seconds > 0 && seconds < year_10000 ? std::optional(Time(Seconds(*seconds))) : std::nullopt;
}

std::optional<Seconds> limit_in(std::string_view text) {
  const auto limit = read_slurm_time(text);
  // Backfill gives a job that has no limit one of a year.
  return limit > Seconds(0) && limit != std::chrono::days(365) ? limit : std::nullopt;
}

void set_array(JobRecord& job, JobId array, std::string_view tasks) {
  const auto throttle = tasks.find('%');
  if (throttle != std::string_view::npos) job.spec.array_throttle = count_in(tasks.substr(throttle + 1), 1);
  try {
    const auto indices = parse_indices(tasks.substr(0, throttle));
    job.array = {array, indices, indices.front()};
  } catch (const Error&) {
    job.array.reset();  // A site may allow higher indices than gpuq does.
  }
}

void set_start(JobRecord& job, std::optional<Time> started, std::string_view nodes) {
  if (!started || unless_blank(nodes).empty()) return;
  auto hosts = expand_hosts(nodes);
  if (hosts.empty()) return;
  job.started = started;
  job.allocation = {.memory = job.spec.request.memory.value_or(0)};
  job.host = hosts.at(0);
  if (hosts.size() > 1) job.hosts = std::move(hosts);
}

JobState state_in(std::string_view text) {
  return meaning_of_state(text).state;
}

void set_outcome(JobRecord& job, std::string_view state, std::optional<Time> ended, int exit_code,
                 int signal) {
  const auto meaning = meaning_of_state(state);
  auto& outcome = job.outcome.emplace();
  outcome.state = meaning.state;
  outcome.ended = ended.value_or(job.started.value_or(job.submitted));
  outcome.cause = meaning.cause;
  if (!job.started) return;
  // Slurm's mark for a script that it could not start.
  constexpr int launch_failure = 53;
  if (signal == launch_failure) {
    outcome.exit_code = 1;
    outcome.cause =
        fmt::format("Slurm could not start it; check that {} can write its output file", job.host);
  } else if (signal != 0) {
    outcome.signal = signal;
  } else if (exit_code != 0 || meaning.state == JobState::Completed) {
    outcome.exit_code = exit_code;
  }
}

std::string_view resource_in(std::string_view resources, std::string_view name) {
  for (const auto entry : split(resources, ',')) {
    if (entry.starts_with(name) && entry.substr(name.size()).starts_with('='))
      return entry.substr(name.size() + 1);
  }
  return "";
}

std::vector<GpuEntry> gpus_in(std::string_view resources, std::string_view name) {
  std::vector<GpuEntry> all;
  std::string entry;
  bool in_brackets = false;
  int next_card = 0;
  for (const char letter : std::string(resources) + ',') {
    if (letter == '(' || letter == ')') in_brackets = letter == '(';
    if (letter != ',' || in_brackets) {
      entry += letter;
    } else if (auto gpus = gpu_entry_in(std::exchange(entry, ""), name, next_card)) {
      if (all.size() == most_gpu_kinds) break;
      all.push_back(std::move(*gpus));
    }
  }
  return all;
}

std::string comment_with(const Tag& tag, std::string_view users_comment) {
  return fmt::format("{}{}{}{}{}{}", tag_prefix, tag.request, tag.queue.empty() ? "" : ":", tag.queue,
                     users_comment.empty() ? "" : " ", users_comment);
}

std::optional<Tag> tag_in(std::string_view comment) {
  if (!comment.starts_with(tag_prefix)) return std::nullopt;
  const auto word = comment.substr(0, comment.find(' ')).substr(tag_prefix.size());
  const auto request = word.substr(0, word.find(':'));
  // It becomes part of a path.
  if (request.empty() || request.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    return std::nullopt;
  return Tag{std::string(request), std::string(word.substr(std::min(word.size(), request.size() + 1)))};
}

}  // namespace gpuq::cluster
