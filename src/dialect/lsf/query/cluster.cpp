// lsload, lshosts and lsid.

#include <fmt/format.h>

#include <algorithm>

#include "backend/choice.h"
#include "config/slurm_programs.h"
#include "dialect/lsf/query/commands.h"
#include "dialect/lsf/query/host_view.h"
#include "dialect/lsf/query/values.h"
#include "os/environment.h"
#include "os/host_load.h"

namespace gpuq::lsf::query {
namespace {

std::vector<LoadIndex> indices_named(std::string_view list, const std::vector<LoadIndex>& all) {
  Words known(all.size());
  std::ranges::transform(all, known.begin(), &LoadIndex::name);
  std::vector<LoadIndex> chosen;
  for (const auto name : split(list, ':')) {
    const auto found = std::ranges::find(all, lower_case(trim(name)), &LoadIndex::name);
    if (found == all.end()) fail("{}: Bad index name. The indices are {}.", name, fmt::join(known, ":"));
    chosen.push_back(*found);
  }
  return chosen;
}

int run_lsload(const Invocation& invocation) {
  constexpr Manual manual{"[OPTION...] [HOST...]",
                          "Shows the hosts' load, as LSF does. With -l, `gpu` is the number of free cards.",
                          "lsload -I gpu"};
  bool every_index = false;
  bool wide = false;
  std::optional<std::string> list;
  auto switches = refused_host_options();
  switches.insert(switches.end(),
                  {flag("l", "every index, with `gpu`", every_index), flag("w", "cut nothing short", wide),
                   setting("I", "INDEX:...", "only these indices", list),
                   invocation.noticed("N", "", "run queues are never scaled"),
                   invocation.noticed("E", "", "run queues are never scaled"),
                   invocation.noticed("n", "COUNT", "every host is listed")});
  const auto hosts = hosts_named(invocation.parse(manual, switches));
  if (!list && !every_index) list = "r15s:r1m:r15m:ut:pg:ls:it:tmp:swp:mem";
  const auto name_of_host = [&](const HostView& host) {
    return head_of(host.name, wide || every_index ? 0 : 15);
  };
  std::size_t width = 15;
  for (const auto& host : hosts) width = std::max(width, name_of_host(host).size());
  for (const auto& host : hosts) {
    auto indices = measure_load_indices(host);
    if (list) indices = indices_named(*list, indices);
    if (&host == hosts.data())
      fmt::print("{:<{}} status{}\n", "HOST_NAME", width, index_cells(indices, &LoadIndex::name));
    fmt::print("{:<{}} {}\n", name_of_host(host), width,
               host.is_reachable() ? "    ok" + index_cells(indices, &LoadIndex::value) : "unavail");
  }
  return 0;
}

int run_lshosts(const Invocation& invocation) {
  constexpr Manual manual{"[OPTION...] [HOST...]",
                          "Shows the hosts' sizes, and the features that select[] finds, as LSF does.",
                          "lshosts -w"};
  bool wide = false;
  auto switches = refused_host_options();
  switches.push_back(flag("w", "cut nothing short", wide));
  switches.push_back(refused("l", "`gpuq topo` describes the host in full"));
  const auto hosts = hosts_named(invocation.parse(manual, switches));
  fmt::print("HOST_NAME      type    model  cpuf ncpus maxmem maxswp server RESOURCES\n");
  for (const auto& host : hosts) {
    fmt::print("{:<11} {:>7}        -   1.0 {:>5} {:>6} {:>6}    Yes ({})\n",
               head_of(host.name, wide ? 0 : 11), "linux", host.cpus, host_size(host.memory),
               host.node ? "-" : host_size(os::total_swap()), fmt::join(host.site.features, " "));
  }
  return 0;
}

int run_lsid(const Invocation& invocation) {
  constexpr Manual manual{"[OPTION...]", "Names the scheduler, the cluster and its master, as LSF does.",
                          "lsid"};
  if (const auto stray = invocation.parse(manual, {}); !stray.empty())
    fail("{}: lsid takes no arguments.", stray[0]);
  fmt::print("gpuq {}\n\nMy cluster name is {}\nMy master name is {}\n", GPUQ_VERSION,
             uses_slurm() ? printable(slurm_cluster_name().value_or("slurm")) : "gpuq", os::host_name());
  return 0;
}

}  // namespace
}  // namespace gpuq::lsf::query

int gpuq::lsf::lsload(const Words& words) {
  return query::Invocation::run("lsload", words, query::run_lsload);
}

int gpuq::lsf::lshosts(const Words& words) {
  return query::Invocation::run("lshosts", words, query::run_lshosts);
}

int gpuq::lsf::lsid(const Words& words) {
  return query::Invocation::run("lsid", words, query::run_lsid);
}
