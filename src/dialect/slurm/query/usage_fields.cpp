#include "dialect/slurm/query/usage_fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpuq::slurm::query {
namespace {

struct Used {
  std::optional<Milliseconds> cpu_time{};
  std::optional<Bytes> task_memory{};  // The peak of its largest task.
  std::optional<double> energy{};
  std::optional<double> gpu_utilisation{};  // Per cent, summed over the cards as Slurm does.
};

// Samples are of the whole job, for which the row of its script stands too.
Used used_by(const Entry& entry) {
  const auto& job = entry.job.record();
  const auto& outcome = entry.step ? entry.step->outcome : job.outcome;
  if (!outcome) return {};
  Used used{outcome->cpu_time, outcome->peak_memory};
  if (!job.summary || (entry.step && entry.step->number != batch_step)) return used;
  if (!used.cpu_time) used.cpu_time = job.summary->cpu_time;
  used.task_memory = std::max(used.task_memory, job.summary->peak_memory);
  used.energy = total_energy(*job.summary);
  if (const auto mean = mean_utilisation(*job.summary))
    used.gpu_utilisation = *mean * static_cast<double>(job.summary->cards.size());
  return used;
}

std::string most_memory(const Entry& entry, SizeStyle sizes) {
  const auto peak = entry.step ? used_by(entry).task_memory : std::nullopt;
  return peak ? size_text(*peak, 'K', sizes) : "";
}

bool is_one_task(const Entry& entry) {
  return entry.step && entry.step->tasks == 1;
}

Value cpu_of_each_task(const Entry& entry) {
  const auto total = entry.step ? used_by(entry).cpu_time : std::nullopt;
  return total ? long_duration(std::chrono::floor<Seconds>(*total / std::max(entry.step->tasks, 1))) : "";
}

// "950", "1.25K" or "3.60M" joules.
std::string energy_text(std::optional<double> joules, bool convert) {
  if (!joules) return "";
  if (!convert || *joules < 1000) return fmt::format("{:.0f}", *joules);
  const int place = std::min(static_cast<int>(std::log10(*joules)) / 3, 4);
  return fmt::format("{:.2f}{}", *joules / std::pow(1000, place), std::string_view("KMGT")[place - 1]);
}

std::string total_tres(const Entry& entry, SizeStyle sizes) {
  if (!entry.step) return "";
  const auto used = used_by(entry);
  std::vector<std::string> parts;
  if (used.cpu_time) parts.push_back("cpu=" + long_duration(std::chrono::floor<Seconds>(*used.cpu_time)));
  if (used.energy) parts.push_back("energy=" + energy_text(used.energy, false));
  if (used.gpu_utilisation) parts.push_back(fmt::format("gres/gpuutil={:.0f}", *used.gpu_utilisation));
  if (used.task_memory && is_one_task(entry)) parts.push_back("mem=" + most_memory(entry, sizes));
  return fmt::to_string(fmt::join(parts, ","));
}

}  // namespace

Fields<Entry> usage_fields(SizeStyle sizes) {
  const auto named = [](std::string_view name, int width) { return FieldName{.name = name, .width = width}; };
  return {
      {named("AveCPU", 10), cpu_of_each_task},
      {named("AveRSS", 10),
       [=](const Entry& entry) { return is_one_task(entry) ? most_memory(entry, sizes) : ""; }},
      {named("ConsumedEnergy", 14),
       [=](const Entry& entry) { return energy_text(used_by(entry).energy, sizes.convert); }},
      {named("ConsumedEnergyRaw", 17),
       [](const Entry& entry) { return energy_text(used_by(entry).energy, false); }},
      {named("MaxRSS", 10), [=](const Entry& entry) { return most_memory(entry, sizes); }},
      {named("MaxRSSNode", 10),
       [](const Entry& entry) { return most_memory(entry, {}).empty() ? "" : entry.job.node(); }},
      {named("TotalCPU", 10),
       [](const Entry& entry) { return cpu_duration(used_by(entry).cpu_time.value_or(Milliseconds(0))); }},
      {named("TRESUsageInTot", 14), [=](const Entry& entry) { return total_tres(entry, sizes); }},
  };
}

}  // namespace gpuq::slurm::query
