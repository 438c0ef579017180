#include "dialect/slurm/query/commands.h"
#include "dialect/slurm/query/listing.h"
#include "dialect/slurm/query/node_view.h"
#include "os/environment.h"
#include "syntax/host_list.h"

namespace gpuq::slurm::query {
namespace {

constexpr Manual sinfo_manual{"[OPTION...]",
                              "Lists the partitions of this machine, its one node, as Slurm does.",
                              "sinfo -O Partition,Time,CPUsState,Gres:30,GresUsed:30"};

struct Share {
  const NodeView* node;
  QueueRules partition;
};

Value partition_limit(const Share& share) {
  const auto& limit = share.partition.time_limit;
  return limit ? Value(short_duration(*limit), limit->count()) : Value("infinite", Seconds::max().count());
}

Fields<Share> share_fields() {
  using Row = const Share&;
  const auto host = [](Row row) { return row.node->name; };
  const auto busy_and_idle = [](Row row) {
    if (row.node->state() != "idle") return "1/0";
    return row.node->drain() ? "0/0" : "0/1";
  };
  const auto drainer = [](Row row) { return row.node->drain() ? row.node->drain()->user : "Unknown"; };
  return {
      {{"AllocMem", 0, "ALLOCMEM"}, [](Row row) { return *row.node->allocated().memory / mebibyte; }},
      {{"AllocNodes", 'S', "ALLOCNODES"}, Always{"all"}},
      {{"Available", 'a', "AVAIL"}, Always{"up"}},
      {{"Cluster", 'V', "CLUSTER"}, Always{"N/A"}},
      {{"Comment", 0, "COMMENT"}, Always{"(null)"}},
      {{"Cores", 'Y', "CORES"}, [](Row row) { return row.node->cores_per_socket(); }},
      {{"CPUs", 'c', "CPUS"}, [](Row row) { return row.node->total().cpus; }},
      {{"CPUsLoad", 'O', "CPU_LOAD"}, Always{"N/A"}},
      {{"CPUsState", 'C', "CPUS(A/I/O/T)"},
       [](Row row) {
         const int busy = row.node->allocated().cpus;
         const int all = row.node->total().cpus;
         const int other = row.node->drain() ? all - busy : 0;
         return fmt::format("{}/{}/{}/{}", busy, all - busy - other, other, all);
       }},
      {{"DefaultTime", 'L', "DEFAULTTIME"}, Always{"n/a"}},
      {{"Disk", 'd', "TMP_DISK"}, Always{"0"}},
      {{"Extra", 0, "EXTRA"}, Always{"(null)"}},
      {{"Features", 'f', "AVAIL_FEATURES"}, Always{"(null)"}},
      {{"features_act", 'b', "ACTIVE_FEATURES"}, Always{"(null)"}},
      {{"FreeMem", 'e', "FREE_MEM"}, Always{"N/A"}},
      {{"Gres", 'G', "GRES"}, [](Row row) { return row.node->gres(row.partition.gpus); }},
      {{"GresUsed", 0, "GRES_USED"}, [](Row row) { return row.node->gres_in_use(row.partition.gpus); }},
      {{"Groups", 'g', "GROUPS"}, Always{"all"}},
      {{"MaxCPUsPerNode", 'B', "MAX_CPUS_PER_NODE"}, Always{"UNLIMITED"}},
      {{"Memory", 'm', "MEMORY"}, [](Row row) { return *row.node->total().memory / mebibyte; }},
      {{"NodeAddr", 'o', "NODE_ADDR"}, host},
      {{"NodeAI", 'A', "NODES(A/I)"}, busy_and_idle},
      {{"NodeAIOT", 'F', "NODES(A/I/O/T)"},
       [=](Row row) {
         return fmt::format("{}/{}/1", busy_and_idle(row), row.node->long_state() == "drained" ? 1 : 0);
       }},
      {{"NodeHost", 'n', "HOSTNAMES"}, host},
      {{"NodeList", 'N', "NODELIST"}, host},
      {{"Nodes", 'D', "NODES"}, Always{"1"}},
      {{"OverSubscribe", 'h', "OVERSUBSCRIBE"}, Always{"NO"}},
      {{"Partition", 'P', "PARTITION"},
       [](Row row) { return users_text(row.partition.name + (row.partition.is_default ? "*" : "")); }},
      {{"PartitionName", 'R', "PARTITION"}, [](Row row) { return users_text(row.partition.name); }},
      {{"Port", 0, "PORT"}, Always{"0"}},
      {{"PreemptMode", 'M', "PREEMPT_MODE"}, Always{"OFF"}},
      {{"PriorityJobFactor", 'I', "PRIO_JOB_FACTOR"}, [](Row row) { return 1 + row.partition.priority; }},
      {{"PriorityTier", 'p', "PRIO_TIER"}, Always{"1"}},
      {{"Reason", 'E', "REASON"}, [](Row row) { return users_text(row.node->drain_reason()); }},
      {{"Root", 'r', "ROOT"}, Always{"no"}},
      {{"Size", 's', "JOB_SIZE"}, Always{"1-infinite"}},
      {{"SocketCoreThread", 'z', "S:C:T"},
       [](Row row) {
         const auto& node = *row.node;
         return fmt::format("{}:{}:{}", node.sockets(), node.cores_per_socket(), node.threads_per_core());
       }},
      {{"Sockets", 'X', "SOCKETS"}, [](Row row) { return row.node->sockets(); }},
      {{"StateCompact", 't', "STATE"}, [](Row row) { return row.node->short_state(); }},
      {{"StateComplete", 0, "STATECOMPLETE"}, [](Row row) { return row.node->complete_state(); }},
      {{"StateLong", 'T', "STATE"}, [](Row row) { return row.node->long_state(); }},
      {{"Threads", 'Z', "THREADS"}, [](Row row) { return row.node->threads_per_core(); }},
      {{"Time", 'l', "TIMELIMIT"}, partition_limit},
      {{"TimeStamp", 'H', "TIMESTAMP"},
       [](Row row) { return row.node->drain() ? time_stamp(row.node->drain()->since) : "Unknown"; }},
      {{"User", 'u', "USER"}, drainer},
      {{"UserLong", 'U', "USER"}, drainer},
      {{"Version", 'v', "VERSION"}, Always{GPUQ_VERSION}},
      {{"Weight", 'w', "WEIGHT"}, Always{"1"}},
  };
}

// The fields of a partition whose node did not pass the filters.
Fields<Share> without_node(Fields<Share> fields) {
  const std::map<std::string_view, std::string_view> nothing{{"AllocMem", "0"},
                                                             {"Cores", "0"},
                                                             {"CPUs", "0"},
                                                             {"CPUsState", "0/0/0/0"},
                                                             {"Gres", "(null)"},
                                                             {"GresUsed", "(null)"},
                                                             {"Memory", "0"},
                                                             {"NodeAddr", ""},
                                                             {"NodeAI", "0/0"},
                                                             {"NodeAIOT", "0/0/0/0"},
                                                             {"NodeHost", ""},
                                                             {"NodeList", ""},
                                                             {"Nodes", "0"},
                                                             {"SocketCoreThread", "0:0:0"},
                                                             {"Sockets", "0"},
                                                             {"StateCompact", "n/a"},
                                                             {"StateComplete", "n/a"},
                                                             {"StateLong", "n/a"},
                                                             {"Threads", "0"},
                                                             {"Version", "N/A"},
                                                             {"Weight", "0"}};
  for (auto& field : fields) {
    if (const auto found = nothing.find(field.name.name); found != nothing.end())
      field.read = Always{found->second};
  }
  return fields;
}

struct NodeQuestion {
  Listing listing{};
  Words partitions{};
  Words nodes{};
  Words states{};
  bool by_node = false;
  bool summary = false;
  bool reasons = false;
  bool dead = false;
  bool reservations = false;
};

// As in Slurm, the first state that begins so.
std::string node_state_named(std::string_view word) {
  static const Words states{"unknown",       "down",         "idle",       "allocated",   "error",
                            "mixed",         "future",       "drain",      "drained",     "draining",
                            "no_respond",    "reserved",     "perfctrs",   "cloud",       "completing",
                            "powering_down", "powered_down", "power_down", "powering_up", "fail",
                            "maint",         "reboot",       "planned",    "all"};
  if (lower_case(word) == "all") return "all";
  const auto found =
      std::ranges::find_if(states, [&](const auto& state) { return abbreviates(word, state); });
  if (found != states.end()) return *found;
  fail("Bad state string: \"{}\".{} A node here is idle, mixed, allocated, draining or drained.", word,
       did_you_mean(word, states));
}

NodeQuestion read_node_question(const Invocation& invocation) {
  NodeQuestion question;
  bool already_so = false;
  Options options{
      list_option("partition", 'p', "NAMES", "only these partitions", question.partitions),
      {"nodes", 'n', "HOSTS", "only these nodes",
       [&](const std::string& list) { question.nodes = expand_hosts(list); }},
      list_option("states", 't', "STATES", "only if the node is idle, mixed, allocated or drain",
                  question.states),
      flag("Node", 'N', "a row for the node in each partition", question.by_node),
      flag("summarize", 's', "count nodes instead of giving their state", question.summary),
      flag("list-reasons", 'R', "list nodes that are out of service", question.reasons),
      flag("dead", 'd', "", question.dead),
      flag("reservation", 'T', "", question.reservations),
      flag("responding", 'r', "", already_so),
      flag("exact", 'e', "", already_so),
      flag("noconvert", 0, "", already_so),
  };
  auto& listing = question.listing;
  listing.add_options(options, invocation);
  refuse_operands(
      invocation.parse(sinfo_manual, options, {{"SINFO_PARTITION", "partition"}, {"SINFO_SORT", "sort"}}),
      "Name partitions with -p.");
  for (auto& state : question.states) state = node_state_named(state);
  const bool has_shape = listing.is_long || question.by_node || question.summary || question.reasons;
  if (!listing.letters && !listing.names && !has_shape) listing.letters = os::variable("SINFO_FORMAT");
  // With one node, Slurm's "#", the order of the configuration, is the order that ties keep anyway.
  if (listing.sort) std::erase(*listing.sort, '#');
  return question;
}

std::string usual_node_format(const NodeQuestion& question, const NodeView& node) {
  std::size_t partition = 9;
  for (const auto& queue : node.partitions(question.partitions))
    partition = std::max(partition, queue.name.size() + (queue.is_default ? 1 : 0));
  const auto host = std::max<std::size_t>(node.name.size(), 8);
  const bool is_long = question.listing.is_long;
  if (question.summary) return fmt::format("%{}P %.5a %.10l %.16F %N", partition);
  if (question.by_node) {
    return fmt::format("%{}N %.6D %.{}P {}", host + 1, partition,
                       is_long ? "%.11T %4c %.8z %.6m %.8d %.6w %.8f %20E" : "%6t");
  }
  if (question.reasons) return is_long ? "%20E %12U %19H %6t %N" : "%20E %9u %19H %N";
  return fmt::format("%{}P %.5a %.10l {} %N", partition,
                     is_long ? "%.10s %.4r %.8h %.10g %.6D %.11T" : "%.6D %.6t");
}

bool shows_node(const NodeQuestion& question, const NodeView& node) {
  const auto is_its_state = [&](const std::string& state) {
    return state == "all" || state == node.state() || (state == "allocated" && node.state() == "mixed") ||
           state == node.long_state() || (state == "drain" && node.drain());
  };
  return (!question.reasons || node.drain()) && !question.dead &&
         (question.nodes.empty() || std::ranges::count(question.nodes, node.name) > 0) &&
         (question.states.empty() || std::ranges::any_of(question.states, is_its_state));
}

void list_partitions(const NodeQuestion& question, const NodeView& node) {
  const bool has_node = shows_node(question, node);
  const auto fields = has_node ? share_fields() : without_node(share_fields());
  const auto& listing = question.listing;
  const auto layout = listing.layout(names_of(fields), usual_node_format(question, node));
  const auto order = sort_keys(listing.sort.value_or(""), names_of(fields));
  std::multimap<std::string, Share> rows;
  if (has_node ||
      (!question.by_node && std::ranges::count(layout.columns, "PARTITION", &Column::heading) > 0)) {
    for (const auto& partition : node.partitions(question.partitions)) {
      const Share row{&node, partition};
      rows.emplace(sort_key(order, fields, row), row);
    }
  }
  Words lines;
  for (const auto& [key, row] : rows) {
    // Partitions that the format does not tell apart share a line.
    auto line = format_row(layout, fields, row);
    if (question.by_node || std::ranges::count(lines, line) == 0) lines.push_back(std::move(line));
  }
  fmt::print("{}", listing.preamble(layout));
  for (const auto& line : lines) fmt::print("{}", line);
}

int run_sinfo(Invocation& invocation) {
  const auto question = read_node_question(invocation);
  if (question.listing.describe_fields) {
    fmt::print("{}", describe_fields(names_of(share_fields())));
  } else if (question.reservations) {
    fmt::print("No reservations in the system\n");
  } else {
    const auto backend = open_backend();
    iterate(question.listing.interval, [&] { list_partitions(question, NodeView(*backend)); });
  }
  return 0;
}

}  // namespace
}  // namespace gpuq::slurm::query

int gpuq::slurm::sinfo(const Words& words) {
  return query::Invocation::run("sinfo", words, query::run_sinfo);
}
