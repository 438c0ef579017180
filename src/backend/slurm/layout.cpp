#include "backend/slurm/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>
#include <utility>

#include "backend/slurm/shard_request.h"
#include "schedule/card_match.h"
#include "syntax/amounts.h"

namespace gpuq::cluster {
namespace {

using NodeList = std::vector<NodeUse>;

bool is_listed(const Words& list, std::string_view name) {
  return std::ranges::count(list, name) > 0;
}

// Slurm reads brackets in a node's name as a range, a slash as a file, and more in features and types.
std::string plain_name(const std::string& name, std::string_view kind) {
  if (!is_plain_name(name, "-_."))
    fail("'{}' cannot be the name of {}: it may hold only letters, digits, '-', '_' and '.'", name, kind);
  return name;
}

// "n1.lab.org" is the node n1, and LSF ignores the case of letters.
Words nodes_named(const Words& names, const NodeList& all, Words& notices) {
  Words found;
  for (const auto& name : names) {
    const auto wanted = lower_case(plain_name(name, "a host"));
    const auto node = std::ranges::find_if(all, [&](const NodeUse& one) {
      return wanted == lower_case(one.name) || wanted.starts_with(lower_case(one.name) + '.');
    });
    if (node != all.end() || all.empty())
      found.push_back(all.empty() ? name : node->name);
    else
      notices.push_back(fmt::format("the cluster has no node named {}", name));
  }
  return found;
}

// Slurm's list is of nodes that a job must have all of, so a choice among hosts is said by excluding the
// rest.
void choose_hosts(const ClusterRequest& wishes, const NodeList& all, Layout& layout, Words& notices) {
  layout.excluded_hosts = nodes_named(wishes.excluded_hosts, all, notices);
  const auto hosts = nodes_named(wishes.hosts, all, notices);
  if (hosts.empty() && !wishes.hosts.empty())
    fail("the cluster has no node named {}; `bhosts` lists those it has", fmt::join(wishes.hosts, " or "));
  const bool needs_all = std::cmp_equal(hosts.size(), wishes.nodes);
  if (needs_all) layout.hosts = hosts;
  if (all.empty() && !needs_all && !hosts.empty()) {
    notices.push_back(fmt::format(
        "Slurm has no word for \"any of {}\"; give the other nodes to --exclude, or these a feature",
        fmt::join(hosts, ", ")));
  }
  std::erase_if(layout.candidates, [&](const NodeUse& node) {
    if (is_listed(layout.excluded_hosts, node.name)) return true;
    if (hosts.empty() || is_listed(hosts, node.name)) return false;
    if (!needs_all) layout.excluded_hosts.push_back(node.name);
    return true;
  });
}

// Each of the job's features is a list of alternatives: "a|b".
void choose_features(const Words& wanted, const NodeList& all, Layout& layout, Words& notices) {
  for (const auto& alternatives : wanted) {
    Words known;
    for (const auto name : split(alternatives, '|')) {
      if (all.empty()) known.push_back(plain_name(std::string(name), "a feature"));
      for (const auto& node : all) {
        for (const auto& feature : node.features) {
          if (lower_case(feature) == lower_case(name) && !is_listed(known, feature)) known.push_back(feature);
        }
      }
    }
    if (known.empty()) {
      notices.push_back(
          fmt::format("no node has the feature {}, so asking for it has no effect", alternatives));
      continue;
    }
    std::erase_if(layout.candidates, [&](const NodeUse& node) {
      return std::ranges::find_first_of(node.features, known) == node.features.end();
    });
    layout.features.push_back(fmt::to_string(fmt::join(known, "|")));
  }
}

// "a100" means the site's "nvidia_a100_80gb", and "TeslaV100_SXM2_32GB" its "v100". The closest name wins.
std::optional<std::string> name_for_type(const std::string& type, const std::set<std::string>& names) {
  const std::vector<std::function<bool(const std::string&)>> tests{
      [&](const std::string& name) { return lower_case(name) == lower_case(type); },
      [&](const std::string& name) { return is_of_type({.model = name}, type); },
      [&](const std::string& name) {
        const auto has_digit = name.find_first_of("0123456789") != std::string::npos;
        const auto at = lower_case(type).find(lower_case(name));
        return has_digit && at != std::string::npos &&
               std::isdigit(static_cast<unsigned char>(type[at + name.size()])) == 0;
      }};
  for (const auto& test : tests) {
    if (const auto found = std::ranges::find_if(names, test); found != names.end()) return *found;
  }
  return std::nullopt;
}

// Sites name their cards in the generic resource, or else in the nodes' features.
void choose_gpu_type(const std::string& type, std::string_view where, Layout& layout, Words& notices) {
  std::set<std::string> types;
  std::set<std::string> features;
  for (const auto& node : layout.candidates) {
    for (const auto& gpu : node.gpus) types.insert(gpu.type);
    if (!node.gpus.empty()) features.insert(node.features.begin(), node.features.end());
  }
  if (types.empty()) return;  // That there are no GPUs at all is the better thing to say.
  types.erase("");
  if (const auto name = name_for_type(type, types)) {
    layout.gpu_type = *name;
    for (auto& node : layout.candidates)
      std::erase_if(node.gpus, [&](const NodeGpu& gpu) { return gpu.type != *name; });
    if (lower_case(*name) != lower_case(type))
      notices.push_back(fmt::format("the GPU type {} is taken as Slurm's {}", type, *name));
  } else if (const auto feature = name_for_type(type, features)) {
    choose_features({*feature}, NodeList(layout.candidates), layout, notices);
  } else if (types.empty()) {
    throw MisfitError(
        {Misfit::Part::GpuType,
         fmt::format("the job asks for {} GPUs, but Slurm knows no types in {}; ask for none", type, where)});
  } else {
    throw MisfitError(
        {Misfit::Part::GpuType,
         fmt::format("the job asks for {} GPUs, but {} has only {}", type, where, fmt::join(types, ", ")),
         *types.begin()});
  }
}

// Keeps the candidates that are large enough, or says in what they fall short.
std::optional<Misfit> keep_large_enough(const JobSpec& spec, std::string_view where, Layout& layout) {
  auto& nodes = layout.candidates;
  std::optional<Misfit> misfit;
  const auto demand = [&](Misfit::Part part, auto size_of, auto asked, auto amount, auto value) {
    if (misfit) return;
    const auto most = size_of(std::ranges::max(nodes, {}, size_of));
    std::erase_if(nodes, [&](const NodeUse& node) { return size_of(node) < asked; });
    if (!nodes.empty()) return;
    misfit = {part,
              fmt::format("the job asks for {} on one node, but the most in {} is {}", amount(asked), where,
                          value(most)),
              value(most)};
  };
  const auto number = [](int count) { return std::to_string(count); };
  demand(
      Misfit::Part::Gpus, [](const NodeUse& node) { return static_cast<int>(node.gpus.size()); }, layout.gpus,
      [](int count) { return count_of(count, "GPU"); }, number);
  const bool by_core = spec.cluster.one_thread_per_core;
  demand(
      Misfit::Part::Cpus,
      [&](const NodeUse& node) { return node.cpus() / (by_core ? node.threads_per_core : 1); },
      layout.cpus.value_or(1), [&](int count) { return count_of(count, by_core ? "core" : "CPU"); }, number);
  // A cluster that does not schedule memory gives each node one megabyte.
  const bool counts_memory =
      std::ranges::any_of(nodes, [](const NodeUse& node) { return node.memory > mebibyte; });
  demand(
      Misfit::Part::Memory, [](const NodeUse& node) { return node.memory; },
      counts_memory ? layout.memory.value_or(0) : 0,
      [](Bytes size) { return format_size(size) + " of memory"; }, format_size);
  return misfit;
}

// On the fewest nodes. Each gets as many cards as the next, which is what replicas expect.
std::optional<Layout> spread_out(const JobSpec& spec, const Layout& whole) {
  const int tasks = whole.tasks.value_or(1);
  for (int nodes = 2; std::cmp_less_equal(nodes, whole.candidates.size()); ++nodes) {
    const int pieces = tasks > 1 ? tasks : nodes;
    if (pieces < nodes || (whole.gpus > 0 && (whole.gpus % nodes != 0 || pieces % nodes != 0))) continue;
    const int on_each = divide_up(pieces, nodes);
    auto part = whole;
    part.nodes = nodes;
    if (whole.tasks) part.tasks = pieces;
    part.gpus /= nodes;
    if (part.cpus) part.cpus = divide_up(*whole.cpus, pieces) * on_each;
    if (part.memory) part.memory = *whole.memory / pieces * on_each;
    if (!keep_large_enough(spec, "", part) && std::cmp_less_equal(nodes, part.candidates.size())) return part;
  }
  return std::nullopt;
}

Layout lay_out_within(const JobSpec& spec, const NodeList& all, const Words& partitions, Words& notices) {
  const auto& request = spec.request;
  Layout layout{spec.cluster.nodes, spec.cluster.tasks, request.gpus, request.cpus,
                std::max(request.memory, spec.memory_limit)};
  std::ranges::copy_if(all, std::back_inserter(layout.candidates), [&](const NodeUse& node) {
    return partitions.empty() || std::ranges::find_first_of(node.queues, partitions) != node.queues.end();
  });
  choose_hosts(spec.cluster, all, layout, notices);
  choose_features(spec.cluster.features, all, layout, notices);
  if (all.empty()) {
    if (!request.gpu_type.empty()) layout.gpu_type = plain_name(lower_case(request.gpu_type), "a GPU type");
    return layout;
  }

  const auto where =
      partitions.empty() ? "the cluster" : fmt::format("the partition {}", fmt::join(partitions, " or "));
  if (!request.gpu_type.empty()) choose_gpu_type(request.gpu_type, where, layout, notices);
  if (layout.candidates.empty())
    throw MisfitError(
        {Misfit::Part::Gpus,
         fmt::format("no node of {} is among the hosts, or has the features, that the job asks for", where)});
  const auto whole = layout;
  if (auto misfit = keep_large_enough(spec, where, layout)) {
    if (const auto spread = spec.cluster.may_spread ? spread_out(spec, whole) : std::nullopt) {
      notices.push_back(fmt::format("no one node is large enough, so the job spans {}", spread->nodes));
      return *spread;
    }
    if (!spec.cluster.may_spread && layout.nodes == 1 && request.gpus > 1 &&
        misfit->part == Misfit::Part::Gpus && misfit->fits != "0")
      misfit->cause += "; only replicas span nodes unasked, since one simulation is mostly slower that way";
    throw MisfitError(*misfit);
  }
  if (std::cmp_greater(layout.nodes, layout.candidates.size())) {
    throw MisfitError(
        {Misfit::Part::Gpus, fmt::format("the job asks for {} nodes, but {} has {} that could run it",
                                         layout.nodes, where, layout.candidates.size())});
  }
  return layout;
}

Words partitions_that_fit(const JobSpec& spec, const ClusterUse& cluster) {
  Words names;
  for (const auto& queue : cluster.queues) {
    try {
      Words unsaid;
      lay_out_within(spec, cluster.nodes, {queue.rules.name}, unsaid);
      names.push_back(queue.rules.name);
    } catch (const MisfitError&) {
      continue;
    }
  }
  return names;
}

}  // namespace

Layout lay_out(const JobSpec& spec, const ClusterUse& cluster, const std::vector<QueueRules>& partitions,
               Words& notices) {
  if (const auto least = spec.request.gpu_memory) {
    notices.push_back(fmt::format(
        "Slurm cannot choose cards by their memory, so asking for {} has no effect; name their type",
        format_size(*least)));
  }
  Words names;
  for (const auto& rules : partitions) names.push_back(rules.name);
  try {
    auto layout = lay_out_within(spec, cluster.nodes, names, notices);
    choose_shards(spec.request, layout, notices);
    return layout;
  } catch (const MisfitError& error) {
    const auto others = partitions_that_fit(spec, cluster);
    if (others.empty()) throw;
    throw MisfitError({error.misfit.part, fmt::format("{}; it would fit the queue {}", error.what(),
                                                      fmt::join(others, " or "))});
  }
}

int threads_taken(const JobSpec& spec, const Layout& layout, const NodeUse& node) {
  const bool by_core = spec.cluster.one_thread_per_core || !layout.cpus;
  return layout.cpus.value_or(std::max(layout.gpus, 1)) * (by_core ? node.threads_per_core : 1);
}

}  // namespace gpuq::cluster
