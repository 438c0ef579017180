#include "dialect/lsf/cluster_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "dialect/counts.h"
#include "dialect/lsf/labels.h"
#include "dialect/spreading.h"

namespace gpuq::lsf {
namespace {

// Blanks and quotes mean nothing in the terms that are understood here.
std::string bare_selection(std::string text) {
  std::erase_if(text, [](unsigned char letter) {
    return std::isspace(letter) != 0 || letter == '"' || letter == '\'';
  });
  return text;
}

// Splits at `symbol` outside parentheses, and drops the parentheses round a part.
// NOLINTNEXTLINE(misc-no-recursion): the selection has been read, which limits its depth.
Words operands_of(std::string_view text, std::string_view symbol) {
  int depth = 0;
  bool is_enclosed = text.starts_with('(');
  Words operands;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
    is_enclosed &= depth > 0 || at + 1 == text.size();
    if (depth > 0 || !text.substr(at).starts_with(symbol)) continue;
    std::ranges::move(operands_of(text.substr(start, at - start), symbol), std::back_inserter(operands));
    start = at + symbol.size();
    ++at;
  }
  if (is_enclosed) return operands_of(text.substr(1, text.size() - 2), symbol);
  if (start == 0) return {std::string(text)};
  std::ranges::move(operands_of(text.substr(start), symbol), std::back_inserter(operands));
  return operands;
}

bool is_plain_word(std::string_view word) {
  return !word.empty() && word.find_first_of("()!<>=&|*/+") == std::string_view::npos;
}

// The host in "hname==n1", given the comparison's spellings.
std::optional<std::string> host_in(const std::string& term, std::initializer_list<std::string_view> starts) {
  for (const auto start : starts) {
    if (lower_case(term).starts_with(start) && is_plain_word(term.substr(start.size())))
      return term.substr(start.size());
  }
  return std::nullopt;
}

// True of every node that could run the job, given what it reserves.
bool goes_without_saying(std::string_view written, const LsfSettings& site) {
  const auto term = lower_case(written);
  return is_gpu_name(term.substr(0, term.find('>')), site) || term == "type==any" || term == "type=any" ||
         term == "type==local";
}

// Alternatives of which one must hold. False if Slurm has no words for them.
bool add_choice(const Words& terms, const LsfSettings& site, ClusterRequest& cluster) {
  if (terms.size() == 1 && goes_without_saying(terms[0], site)) return true;
  if (const auto host = host_in(terms[0], {"hname!="}); host && terms.size() == 1) {
    cluster.excluded_hosts.push_back(*host);
    return true;
  }
  if (std::ranges::all_of(terms, is_plain_word)) {
    cluster.features.push_back(fmt::to_string(fmt::join(terms, "|")));
    return true;
  }
  Words hosts;
  for (const auto& term : terms) {
    const auto host = host_in(term, {"hname==", "hname="});
    if (!host) return false;
    hosts.push_back(*host);
  }
  if (!cluster.hosts.empty()) {
    std::erase_if(hosts,
                  [&](const std::string& host) { return std::ranges::count(cluster.hosts, host) == 0; });
    if (hosts.empty())
      fail("No host satisfies select[{}] as well as the job's other choice of hosts",
           fmt::join(terms, " || "));
  }
  cluster.hosts = hosts;
  return true;
}

void add_selection(const std::string& selection, const LsfSettings& site, Draft& draft) {
  const auto text = bare_selection(selection);
  // && binds more tightly, so an || outside parentheses joins the whole.
  for (const auto& demand : operands_of(text, "||").size() > 1 ? Words{text} : operands_of(text, "&&")) {
    if (add_choice(operands_of(demand, "||"), site, draft.submission.spec.cluster)) continue;
    draft.notices.push_back(
        fmt::format("select[{}] has no effect: Slurm chooses nodes by their names and features, "
                    "and by what the job reserves",
                    demand));
  }
}

// "n1 n2+1", where the number is a preference. With "others", any host will do.
void add_host_names(const Words& names, Draft& draft) {
  auto& hosts = draft.submission.spec.cluster.hosts;
  for (const auto& name : names) hosts.push_back(name.substr(0, name.find_first_of("+!")));
  if (hosts != names)
    draft.notices.emplace_back("the preferences in -m have no effect: Slurm takes any of the hosts");
  if (std::ranges::count(hosts, "others") > 0) hosts.clear();
}

// A count for each host would be multiplied by the hosts.
bool counts_gpus_by_slot(const Job& job) {
  if (job.gpu) return job.gpu->count.per_slot;
  return std::ranges::all_of(job.requirements.gpus, [](const auto& named) { return named.second.per_slot; });
}

}  // namespace

void set_cluster_request(const Job& job, const JobOptions& overrides, const LsfSettings& site, Draft& draft) {
  auto& spec = draft.submission.spec;
  auto& cluster = spec.cluster;
  const auto& wishes = job.requirements;
  cluster.tasks =
      overrides.cpus ? times(cluster.nodes, *overrides.cpus) : std::max(job.slots.value_or(1), cluster.nodes);
  cluster.one_thread_per_core = std::exchange(draft.threads_per_core, std::nullopt).has_value();
  const bool names_its_span = job.hosts || wishes.hosts || wishes.slots_per_host;
  cluster.may_spread =
      !names_its_span && counts_gpus_by_slot(job) && may_spread(draft.submission, *cluster.tasks);
  add_host_names(job.host_names, draft);
  for (const auto& selection : wishes.selections) add_selection(selection, site, draft);

  if (const auto project = spec.labels.find(label::project);
      project != spec.labels.end() && project->second != "default")
    cluster.slurm_options.insert(cluster.slurm_options.begin(), "--account=" + printable(project->second));
  // Slurm would otherwise run it again after a node's failure.
  if (spec.rerun == Rerun::OnRequest) spec.rerun = Rerun::Never;
  if (spec.nice < 0) {
    draft.notices.emplace_back("a high -sp has no effect: Slurm lets a user only lower a job's priority");
    spec.nice = 0;
  }
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
Prerequisite without_counts_of_all(Prerequisite prerequisite) {
  for (auto& part : prerequisite.parts) part = without_counts_of_all(std::move(part));
  using enum Condition::Kind;
  const auto kind = prerequisite.condition.kind;
  if (prerequisite.counts_all && (kind == Succeeded || kind == Ended || kind == Started)) {
    prerequisite.counts_all = false;
    prerequisite.condition.count.reset();
  }
  return prerequisite;
}

}  // namespace gpuq::lsf
