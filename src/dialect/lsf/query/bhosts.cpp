#include <fmt/format.h>

#include <algorithm>

#include "dialect/lsf/query/commands.h"
#include "dialect/lsf/query/custom_listing.h"
#include "dialect/lsf/query/host_view.h"
#include "dialect/lsf/query/values.h"

namespace gpuq::lsf::query {
namespace {

constexpr Manual bhosts_manual{
    "[OPTION...] [HOST...]",
    "Shows the hosts' slots, as LSF does; with -l, also their free and reserved GPUs.", "bhosts -l"};

std::string host_status(const HostView& host, bool in_full) {
  if (!host.is_reachable()) return "unavail";
  if (host.drain) return in_full ? "closed_Adm" : "closed";
  if (!host.is_full()) return "ok";
  return in_full ? "closed_Full" : "closed";
}

// MAX, NJOBS, RUN, SSUSP, USUSP and RSV.
std::array<std::int64_t, 6> slot_counts(const HostView& host) {
  return {host.cpus, host.slots.total(), host.slots[Status::Running], 0, host.slots[Status::Suspended], 0};
}

void print_host_rows(const std::vector<HostView>& hosts, const Shape& shape) {
  if (!shape.no_header)
    fmt::print("HOST_NAME          STATUS       JL/U    MAX  NJOBS    RUN  SSUSP  USUSP    RSV\n");
  for (const auto& host : hosts) {
    fmt::print("{:<18} {:<15} - {:>6}\n", head_of(host.name, shape.wide ? 0 : 18),
               host_status(host, shape.wide), fmt::join(slot_counts(host), " "));
  }
}

void print_host_in_full(const HostView& host) {
  auto indices = measure_load_indices(host);
  // What the scheduler goes by is what it has not yet given out.
  std::ranges::find(indices, "mem", &LoadIndex::name)->value =
      host_size(std::max<Bytes>(host.memory - host.reserved_memory, 0));
  fmt::print(
      "HOST  {}\n"
      "STATUS           CPUF  JL/U    MAX  NJOBS    RUN  SSUSP  USUSP    RSV DISPATCH_WINDOW\n"
      "{:<15}  1.00     - {:>6}      -\n\n"
      " CURRENT LOAD USED FOR SCHEDULING:\n"
      "         {}\n Total   {}\n Reserved{}\n\n"
      " LOAD THRESHOLD USED FOR SCHEDULING:\n{}\n",
      host.name, host_status(host, true), fmt::join(slot_counts(host), " "),
      index_cells(indices, &LoadIndex::name), index_cells(indices, &LoadIndex::value),
      index_cells(indices, &LoadIndex::reserved), no_thresholds);
  if (host.drain) fmt::print(" ADMIN ACTION COMMENT: \"{}\"\n", printable(host.drain->reason));
}

void print_custom_hosts(const std::vector<HostView>& hosts, const Shape& shape) {
  constexpr auto fields = std::to_array<FieldName>({{"host_name hname", 20},
                                                    {"status stat", 15},
                                                    {"max", 8},
                                                    {"njobs", 8},
                                                    {"run", 8},
                                                    {"ssusp", 8},
                                                    {"ususp", 8},
                                                    {"rsv", 8},
                                                    {"ngpus ng", 8},
                                                    {"ngpus_alloc ngu", 8}});
  CustomListing listing("bhosts", shape, fields);
  for (const auto& host : hosts) {
    Words values{host.name, host_status(host, true)};
    for (const auto count : slot_counts(host)) values.push_back(fmt::to_string(count));
    values.insert(values.end(), {fmt::to_string(host.gpus), fmt::to_string(host.reserved_gpus)});
    listing.add([&](std::size_t field) { return values.at(field); });
  }
  listing.print();
}

int run_bhosts(const Invocation& invocation) {
  Shape shape;
  bool in_full = false;
  auto switches = shape.switches();
  switches.push_back(flag("l", "add the load, and what is reserved", in_full));
  switches.push_back(invocation.noticed("X", "", "host names are never condensed"));
  std::ranges::move(refused_host_options(), std::back_inserter(switches));
  const auto named = invocation.parse(bhosts_manual, switches);
  shape.check(in_full);
  const auto hosts = hosts_named(named);
  if (shape.format) {
    print_custom_hosts(hosts, shape);
  } else if (in_full) {
    for (const auto& host : hosts) {
      if (&host != hosts.data()) fmt::print("\n");
      print_host_in_full(host);
    }
  } else {
    print_host_rows(hosts, shape);
  }
  return 0;
}

}  // namespace
}  // namespace gpuq::lsf::query

int gpuq::lsf::bhosts(const Words& words) {
  return query::Invocation::run("bhosts", words, query::run_bhosts);
}
