#include "dialect/slurm/task_binding.h"

#include <algorithm>
#include <initializer_list>
#include <set>

#include "dialect/support.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::slurm {
namespace {

std::size_t bound_number(std::string_view text, int least, const Job& job) {
  const auto number = to_integer(text);
  if (number < least || number > max_count)
    fail("Invalid --gpu-bind specification '{}': write single:N, per_task:N or map_gpu:0,1", *job.gpu_bind);
  return *number;
}

// The step takes the very cards that its tasks are mapped to, and the map then counts among those.
void need_mapped_cards(step::Plan& plan) {
  auto& map = plan.card_by_rank;
  if (std::ssize(map) > plan.tasks) map.resize(plan.tasks);
  const std::set places(map.begin(), map.end());
  plan.needs.cards = places.size();
  plan.needs.card_places.assign(places.begin(), places.end());
  for (auto& place : map) place = std::distance(places.begin(), places.find(place));
}

}  // namespace

std::optional<bool> read_cpu_bind(const Job& job, Remarks& remarks) {
  std::optional<bool> bind;
  const auto text = lower_case(job.cpu_bind.value_or(""));
  for (const auto kind : split(std::string_view(text).substr(0, text.find(':')), ',')) {
    if (is_among(kind, {"no", "none"})) {
      bind = false;
    } else if (is_among(kind, {"core", "cores", "thread", "threads", "rank"})) {
      bind = true;
    } else if (is_among(kind, {"v", "verbose"})) {
      decline(Support::Noticed, "--cpu-bind=verbose", "each task has its CPUs in GPUQ_CPUS", remarks);
    } else if (is_among(kind, {"socket", "sockets", "ldom", "ldoms", "boards", "rank_ldom", "map_cpu",
                               "mask_cpu", "map_ldom", "mask_ldom"})) {
      decline(Support::Noticed, fmt::format("--cpu-bind={}", kind), reason::binding, remarks);
    } else if (!is_among(kind, {"q", "quiet"})) {
      fail("unrecognized --cpu-bind argument \"{}\": write cores, threads or none", kind);
    }
  }
  return bind;
}

void apply_gpu_bind(const Job& job, std::size_t cards, step::Plan& plan, Remarks& remarks) {
  if (!job.gpu_bind) return;
  auto text = lower_case(*job.gpu_bind);
  if (text.starts_with("verbose,")) text.erase(0, text.find(',') + 1);
  const auto kind = text.substr(0, text.find(':'));
  const auto argument = std::string_view(text).substr(std::min(kind.size() + 1, text.size()));

  if (kind == "none") {
    plan.split_cards = false;
  } else if (cards == 0 || kind == "closest") {
    decline(Support::Noticed, "--gpu-bind=" + kind,
            cards == 0 ? "the step has no GPU" : "for a card to each task, write --gpu-bind=single:1",
            remarks);
  } else if (kind == "per_task") {
    plan.needs.cards = std::min(cards, plan.tasks * bound_number(argument, 1, job));
    plan.split_cards = true;
  } else if (kind == "single") {
    const auto sharing = bound_number(argument, 1, job);
    if (plan.needs.cards == 0)
      plan.needs.cards = std::min(cards, divide_up<std::size_t>(plan.tasks, sharing));
    for (int rank = 0; rank < plan.tasks; ++rank) plan.card_by_rank.push_back(rank / sharing % cards);
  } else {
    for (const auto place : split(kind == "map_gpu" && !argument.empty() ? argument : "?", ',')) {
      if (plan.card_by_rank.emplace_back(bound_number(place, 0, job)) >= cards)
        fail("--gpu-bind names GPU {}, but the step's are numbered 0 to {}", place, cards - 1);
    }
    if (plan.needs.cards == 0) need_mapped_cards(plan);
  }
}

}  // namespace gpuq::slurm
