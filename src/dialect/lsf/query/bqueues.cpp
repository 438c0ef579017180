#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dialect/lsf/query/commands.h"
#include "dialect/lsf/query/custom_listing.h"
#include "dialect/lsf/query/selection.h"
#include "dialect/lsf/query/values.h"
#include "os/environment.h"
#include "syntax/amounts.h"

namespace gpuq::lsf::query {
namespace {

constexpr Manual bqueues_manual{"[OPTION...] [QUEUE...]",
                                "Lists the queues, with their jobs counted in slots, as LSF does.",
                                "bqueues -l normal"};

// That of LSF's own default queue.
constexpr int usual_queue_priority = 30;

struct QueueView {
  QueueRules rules;
  std::string status = "Open:Active";
  Words hosts{};  // Empty for all.
  Tally slots{};

  int priority() const { return usual_queue_priority + rules.priority; }
  std::int64_t suspended() const { return slots[Status::Suspended]; }
  std::int64_t pending() const { return slots[Status::Pending] + slots[Status::Held]; }
};

std::vector<QueueView> queues_of_cluster(const Words& asked, const ClusterUse& cluster, Backend& backend) {
  const auto jobs = backend.jobs({.overview = true});
  std::vector<QueueRules> known;
  std::vector<QueueView> queues;
  for (const auto& [rules, accepts_jobs, starts_jobs, tier] : cluster.queues) {
    known.push_back(rules);
    if (!asked.empty() && std::ranges::count(asked, rules.name) == 0) continue;
    auto& queue = queues.emplace_back(QueueView{rules});
    queue.rules.priority = tier - 1;
    queue.status = fmt::format("{}:{}", accepts_jobs ? "Open" : "Closed", starts_jobs ? "Active" : "Inact");
    for (const auto& node : cluster.nodes) {
      if (std::ranges::count(node.queues, rules.name) > 0) queue.hosts.push_back(node.name);
    }
    for (const auto& job : jobs) {
      // One that waits in several counts in the first.
      if (std::string_view(job.spec.queue).substr(0, job.spec.queue.find(',')) == rules.name)
        queue.slots.add_slots(job);
    }
  }
  for (const auto& name : asked) check_queue(name, known);
  return queues;
}

// With none configured: those asked for, or else the default one and any that holds a job.
std::vector<QueueView> queues_asked_for(const Words& asked, Backend& backend) {
  const auto configured = backend.machine().queues;
  const auto jobs = backend.jobs({});
  auto names = asked;
  if (asked.empty()) {
    for (const auto& queue : configured) names.push_back(queue.name);
    if (configured.empty()) names.emplace_back(default_queue_name);
    for (const auto& job : jobs) {
      if (std::ranges::count(names, job.spec.queue) == 0) names.push_back(job.spec.queue);
    }
  }
  for (const auto& name : asked) check_queue(name, configured);

  std::vector<QueueView> queues;
  for (const auto& name : names) {
    const auto rules = std::ranges::find(configured, name, &QueueRules::name);
    const QueueRules implied{.name = name, .is_default = configured.empty() && name == default_queue_name};
    auto& queue = queues.emplace_back(QueueView{rules == configured.end() ? implied : *rules});
    for (const auto& job : jobs) {
      if (job.spec.queue == name) queue.slots.add_slots(job);
    }
  }
  return queues;
}

void print_queue_table(const std::vector<QueueView>& queues, const Shape& shape) {
  if (!shape.no_header)
    fmt::print("QUEUE_NAME     PRIO      STATUS      MAX  JL/U JL/P JL/H NJOBS  PEND  RUN  SUSP\n");
  for (const auto& queue : queues) {
    fmt::print("{:<14} {:>3}    {:<13}    -    -    -    - {:>5} {:>5} {:>5} {:>5}\n",
               head_of(queue.rules.name, shape.wide ? 0 : 14), queue.priority(), queue.status,
               queue.slots.total(), queue.pending(), queue.slots[Status::Running], queue.suspended());
  }
}

// These go in the description, since LSF's columns count slots and gpuq's limits do not.
std::string limits_sentence(const Limits& limits, std::string_view whose) {
  Words most;
  if (limits.gpus) most.push_back(count_of(*limits.gpus, "GPU"));
  if (limits.cores) most.push_back(count_of(*limits.cores, "core"));
  if (limits.running_jobs) most.push_back(count_of(*limits.running_jobs, "running job"));
  if (limits.waiting_jobs) most.push_back(count_of(*limits.waiting_jobs, "waiting job"));
  return most.empty() ? "" : fmt::format(" At most {} {}.", fmt::join(most, " and "), whose);
}

std::string queue_description(const QueueRules& rules) {
  std::string text = "Its jobs may have any GPU.";
  if (rules.gpus)
    text = rules.gpus->empty() ? "For CPU jobs." : "Its GPUs are " + format_ranges(*rules.gpus) + '.';
  if (rules.max_gpus) text += fmt::format(" At most {} for each job.", count_of(*rules.max_gpus, "GPU"));
  text += limits_sentence(rules.user_limits, "for each user") + limits_sentence(rules.limits, "in all");
  return rules.is_default ? text + "  This is the default queue." : text;
}

void print_queues_in_full(const std::vector<QueueView>& queues) {
  std::string_view rule;
  for (const auto& queue : queues) {
    const auto& rules = queue.rules;
    fmt::print(
        "{}\nQUEUE: {}\n  -- {}\n\nPARAMETERS/STATISTICS\n"
        "PRIO NICE STATUS          MAX JL/U JL/P JL/H NJOBS  PEND   RUN SSUSP USUSP  RSV\n"
        "{:>3}    0  {:<13}     -    -    -    - {:>5} {:>5} {:>5}     0 {:>5}    0\n",
        std::exchange(rule, rule_between_entries), printable(rules.name), queue_description(rules),
        queue.priority(), queue.status, queue.slots.total(), queue.pending(), queue.slots[Status::Running],
        queue.suspended());
    if (rules.time_limit)
      fmt::print("\n RUNLIMIT\n {} min of {}\n", in_minutes(*rules.time_limit), os::host_name());
    fmt::print("\nSCHEDULING PARAMETERS\n{}\nUSERS: all\nHOSTS:  {}\n", no_thresholds,
               fmt::join(queue.hosts.empty() ? Words{"all"} : queue.hosts, " "));
  }
}

void print_custom_queues(const std::vector<QueueView>& queues, const Shape& shape) {
  constexpr auto fields = std::to_array<FieldName>({{"queue_name qname", 15},
                                                    {"description desc", 50},
                                                    {"priority prio", 10},
                                                    {"status stat", 12},
                                                    {"max", 10},
                                                    {"njobs", 10},
                                                    {"pend", 10},
                                                    {"run", 10},
                                                    {"susp", 10},
                                                    {"max_runlimit", 12}});
  CustomListing listing("bqueues", shape, fields);
  for (const auto& queue : queues) {
    const auto& rules = queue.rules;
    const std::array<std::string, fields.size()> values{
        rules.name,
        queue_description(rules),
        fmt::to_string(queue.priority()),
        queue.status,
        "",
        fmt::to_string(queue.slots.total()),
        fmt::to_string(queue.pending()),
        fmt::to_string(queue.slots[Status::Running]),
        fmt::to_string(queue.suspended()),
        rules.time_limit ? in_minutes(*rules.time_limit) : ""};
    listing.add([&](std::size_t field) { return values.at(field); });
  }
  listing.print();
}

int run_bqueues(const Invocation& invocation) {
  Shape shape;
  bool in_full = false;
  std::optional<std::string> host;
  auto switches = shape.switches();
  switches.insert(switches.end(), {flag("l", "each queue in full", in_full),
                                   flag("r", "", in_full),
                                   setting("m", "HOST", "only the queues that can use this host", host),
                                   {"u", "USER", "the queues that this user can use: all of them",
                                    [](const std::string&) {}}});
  const auto asked = invocation.parse(bqueues_manual, switches);
  shape.check(in_full);
  const auto backend = open_backend();
  const auto cluster = backend->cluster();
  auto queues = cluster ? queues_of_cluster(asked, *cluster, *backend) : queues_asked_for(asked, *backend);
  if (host && host != "all") {
    std::erase_if(queues, [name = host_named(*host, cluster)](const QueueView& queue) {
      return !queue.hosts.empty() && std::ranges::count(queue.hosts, name) == 0;
    });
  }
  if (shape.format) {
    print_custom_queues(queues, shape);
  } else if (in_full) {
    print_queues_in_full(queues);
  } else {
    print_queue_table(queues, shape);
  }
  return 0;
}

}  // namespace
}  // namespace gpuq::lsf::query

int gpuq::lsf::bqueues(const Words& words) {
  return query::Invocation::run("bqueues", words, query::run_bqueues);
}
