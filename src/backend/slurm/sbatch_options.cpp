#include "backend/slurm/sbatch_options.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backend/slurm/resource_options.h"
#include "os/local_time.h"
#include "syntax/amounts.h"
#include "syntax/slurm_options.h"

namespace gpuq::cluster {
namespace {

constexpr std::size_t longest_job_name = 1024;
constexpr Seconds longest_signal_lead{65535};

// Slurm counts whole minutes.
std::string time_argument(Seconds limit) {
  const auto minutes = std::chrono::ceil<std::chrono::minutes>(limit).count();
  const auto days = minutes / 60 / 24;
  return fmt::format("{}{:02}:{:02}:00", days > 0 ? fmt::format("{}-", days) : "", minutes / 60 % 24,
                     minutes % 60);
}

std::string signal_argument(const TimeWarning& warning) {
  if (warning.lead > longest_signal_lead)
    fail("Slurm warns of a time limit at most {} before it; ask for a later warning",
         format_duration(longest_signal_lead));
  return fmt::format("{}{}@{}",
                     warning.signal.target == SignalTarget::Steps ? "" : "B:", warning.signal.number,
                     warning.lead.count());
}

void add_mail(const MailWishes& mail, bool is_array, SlurmOptions& options) {
  Words types;
  for (const auto& [wanted, type] : {std::pair(mail.begin, "BEGIN"),
                                     {mail.end, "END"},
                                     {mail.fail || mail.end, "FAIL"},
                                     {mail.requeue, "REQUEUE"},
                                     {mail.timeout, "TIME_LIMIT"}}) {
    if (wanted) types.emplace_back(type);
  }
  if (types.empty()) return;
  if (mail.each_task && is_array) types.emplace_back("ARRAY_TASKS");
  options.set("mail-type", fmt::to_string(fmt::join(types, ",")));
  if (mail.address.empty()) return;
  // Slurm gives the address to its mail program as an argument.
  if (mail.address.starts_with('-') || printable(mail.address) != mail.address)
    fail("'{}' is not a mail address", mail.address);
  options.set("mail-user", mail.address);
}

void add_timing(const Submission& submission, SlurmOptions& options) {
  const auto& spec = submission.spec;
  if (spec.time_limit) options.set("time", time_argument(*spec.time_limit));
  if (spec.time_warning) options.set("signal", signal_argument(*spec.time_warning));
  if (submission.array) {
    const auto throttle = spec.array_throttle ? fmt::format("%{}", *spec.array_throttle) : "";
    options.set("array", format_indices(*submission.array) + throttle);
  }
  if (!spec.dependencies.empty()) options.set("dependency", dependency_argument(spec.dependencies));
  if (spec.cancel_if_hopeless) options.set("kill-on-invalid-dep", "yes");
  if (spec.not_before) options.set("begin", fmt::format("{:%FT%T}", os::local_time(*spec.not_before)));
  if (submission.hold) options.set("hold");
  if (spec.nice != 0) options.set("nice", std::to_string(spec.nice));
  if (spec.rerun != Rerun::OnRequest) options.set(spec.rerun == Rerun::Never ? "no-requeue" : "requeue");
  if (spec.mail) add_mail(*spec.mail, submission.array.has_value(), options);
}

// The first of the job's own options, its queue, the settings' options and the cluster's default.
std::vector<QueueRules> partitions_meant(const SlurmOptions& options, const ClusterUse& cluster) {
  std::vector<QueueRules> known(cluster.queues.size());
  std::ranges::transform(cluster.queues, known.begin(), &ClusterQueue::rules);
  const auto names = options.value("partition");
  if (!names || known.empty()) {
    std::erase_if(known, [](const QueueRules& rules) { return !rules.is_default; });
    return known;
  }
  std::vector<QueueRules> meant;
  for (const auto name : split(*names, ',')) {
    const auto found = std::ranges::find(known, name, &QueueRules::name);
    if (found != known.end()) {
      meant.push_back(*found);
      continue;
    }
    Words all;
    for (const auto& rules : known) all.push_back(rules.name);
    throw MisfitError(
        {Misfit::Part::Queue,
         fmt::format(
             "Slurm has no partition '{}', only {}; [slurm.queues] in gpuq.toml can map the name to one",
             name, fmt::join(all, ", ")),
         std::ranges::max(known, {}, &QueueRules::is_default).name});
  }
  return meant;
}

// Slurm may accept such a job and leave it pending for good.
void check_time_limit(Seconds asked, const std::vector<QueueRules>& partitions) {
  const auto allows = [&](const QueueRules& rules) { return rules.time_limit.value_or(asked) >= asked; };
  if (partitions.empty() || std::ranges::any_of(partitions, allows)) return;
  const auto longest = std::ranges::max(partitions, {}, &QueueRules::time_limit);
  const auto most = format_duration(*longest.time_limit);
  throw MisfitError({Misfit::Part::TimeLimit,
                     fmt::format("the job asks for {}, but the partition {} allows {}",
                                 format_duration(asked), longest.name, most),
                     most});
}

}  // namespace

std::string partitions_for(std::string_view queues, const SlurmSettings& settings) {
  Words partitions;
  for (const auto name : split(queues, ',')) {
    const auto mapped = settings.queues.find(std::string(name));
    const auto partition = mapped != settings.queues.end() ? mapped->second : std::string(name);
    if (std::ranges::count(partitions, partition) == 0) partitions.push_back(partition);
  }
  return fmt::to_string(fmt::join(partitions, ","));
}

std::optional<std::string> file_argument(std::string_view pattern, bool is_array) {
  const std::map<std::string_view, std::string_view> gaps{{"{id}", "%j"},
                                                          {"{array_id}", is_array ? "%A" : "%j"},
                                                          {"{task}", is_array ? "%a" : "0"},
                                                          {"{name}", "%x"},
                                                          {"{host}", "%N"}};
  std::string name;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char letter = pattern[at];
    if (letter == '\\') return std::nullopt;  // Slurm would drop it, and expand nothing.
    if (letter != '{' || pattern.substr(at).starts_with("{{")) {
      name.append(letter == '%' ? 2 : 1, letter);
      if (letter == '{' || letter == '}') ++at;
      continue;
    }
    const auto gap = gaps.find(pattern.substr(at, pattern.find('}', at) - at + 1));
    if (gap == gaps.end()) return std::nullopt;
    name += gap->second;
    at += gap->first.size() - 1;
  }
  if (printable(name) != name) return std::nullopt;
  return lower_case(name) == "none" ? "./" + name : name;
}

SbatchOptions sbatch_options(const Submission& submission, const ClusterUse& cluster,
                             const SlurmSettings& settings) {
  const auto& spec = submission.spec;
  SlurmOptions options;
  if (!spec.name.empty()) options.set("job-name", printable(spec.name).substr(0, longest_job_name));
  options.set("chdir", spec.folder);
  for (const auto& option : settings.options) {
    try {
      options.set_all({parse_slurm_option(option)});
    } catch (const Error& error) {
      fail("`options` under [slurm] in gpuq.toml: {}", error.what());
    }
  }
  const SlurmOptions passed(spec.cluster.slurm_options);
  const auto queues = passed.value("partition").value_or(partitions_for(spec.queue, settings));
  if (!queues.empty()) options.set("partition", queues);
  const auto partitions = partitions_meant(options, cluster);
  // A QOS or a reservation can lift a partition's limit.
  const SlurmOptions::Names lifting{"qos", "reservation", "time", "time-min"};
  if (spec.time_limit && !options.has(lifting) && !passed.has(lifting))
    check_time_limit(*spec.time_limit, partitions);

  Words notices;
  const auto layout = lay_out(spec, cluster, partitions, notices);
  add_resources(spec, layout, options);
  add_timing(submission, options);
  options.set_all(passed.words());
  ask_for_linked_cards(spec, layout, options, notices);
  return {options.words(), notices};
}

}  // namespace gpuq::cluster
