// lsload, lshosts and lsid.

#include <fmt/format.h>

#include <algorithm>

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
  constexpr Manual manual{"[OPTION...] [HOST]",
                          "Shows the host's load, as LSF does. With -l, `gpu` is the number of free cards.",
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
                   invocation.noticed("n", "COUNT", "there is only one host")});
  const HostView host(invocation.parse(manual, switches));
  auto indices = measure_load_indices(host);
  if (list) {
    indices = indices_named(*list, indices);
  } else if (!every_index) {
    indices = indices_named("r15s:r1m:r15m:ut:pg:ls:it:tmp:swp:mem", indices);
  }
  const auto name = head_of(host.name, wide || every_index ? 0 : 15);
  fmt::print("{0:<{1}} status{2}\n{3:<{1}}     ok{4}\n", "HOST_NAME", std::max<std::size_t>(name.size(), 15),
             index_cells(indices, &LoadIndex::name), name, index_cells(indices, &LoadIndex::value));
  return 0;
}

int run_lshosts(const Invocation& invocation) {
  constexpr Manual manual{"[OPTION...] [HOST]",
                          "Shows the host's size, and the features that select[] finds, as LSF does.",
                          "lshosts -w"};
  bool wide = false;
  auto switches = refused_host_options();
  switches.push_back(flag("w", "cut nothing short", wide));
  switches.push_back(refused("l", "`gpuq topo` describes the host in full"));
  const HostView host(invocation.parse(manual, switches));
  fmt::print(
      "HOST_NAME      type    model  cpuf ncpus maxmem maxswp server RESOURCES\n"
      "{:<11} {:>7}        -   1.0 {:>5} {:>6} {:>6}    Yes ({})\n",
      head_of(host.name, wide ? 0 : 11), "linux", host.cpus, host_size(host.memory),
      host_size(os::total_swap()), fmt::join(host.site.features, " "));
  return 0;
}

int run_lsid(const Invocation& invocation) {
  constexpr Manual manual{"[OPTION...]", "Names the scheduler, the cluster and its master, as LSF does.",
                          "lsid"};
  if (const auto stray = invocation.parse(manual, {}); !stray.empty())
    fail("{}: lsid takes no arguments.", stray[0]);
  fmt::print("gpuq {}\n\nMy cluster name is gpuq\nMy master name is {}\n", GPUQ_VERSION, os::host_name());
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
