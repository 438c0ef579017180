#include "dialect/slurm/query/scontrol.h"

#include "dialect/slurm/query/commands.h"
#include "dialect/slurm/query/node_view.h"

namespace gpuq::slurm::query {
namespace {

constexpr Manual scontrol_manual{
    "[OPTION...] COMMAND",
    "Shows and changes jobs as Slurm does. A keyword may be cut short.\n\n"
    "  show job|step|node|partition [NAME]    show config\n"
    "  show hostnames|hostlist [HOSTS]        ping\n"
    "  hold|release|requeue|requeuehold JOB...\n"
    "  suspend|resume JOB...                  a suspended job keeps its GPUs and CPUs\n"
    "  update JobId=JOB KEY=VALUE...          TimeLimit, JobName, Partition, StartTime, Dependency,\n"
    "                                         ArrayTaskThrottle, Comment, Account, QOS, WCKey, Nice\n"
    "  update NodeName=HOST State=DRAIN Reason=TEXT, or State=RESUME\n"
    "  reconfigure                            take up a changed gpuq.toml now",
    "scontrol update JobId=12 TimeLimit+=2:00:00"};

struct Keyword {
  std::string_view name;
  std::size_t least;  // Letters that must be typed.
  std::function<int(const Words&)> run;
};

int ping(const Words& /*words*/) {
  fmt::print("Slurmctld(primary) at {} is UP\n", NodeView(*open_backend()).name);
  return 0;
}

int reconfigure(const Words& words) {
  if (!words.empty()) throw BareError("too many arguments for keyword:reconfigure");
  open_backend()->reload();
  return 0;
}

int print_version(const Words& /*words*/) {
  fmt::print("gpuq {}\n", GPUQ_VERSION);
  return 0;
}

std::vector<Keyword> scontrol_keywords(ShowStyle style, const Invocation& invocation) {
  const auto control = [&](JobAction action) {
    return [&invocation, action](const Words& words) { return control_jobs(action, words, invocation); };
  };
  std::vector<Keyword> keywords{
      {"show", 3, [=](const Words& words) { return show_entity(words, style); }},
      {"hold", 4, control(JobAction::Hold)},
      {"holdu", 5, control(JobAction::Hold)},
      {"uhold", 5, control(JobAction::Hold)},
      {"release", 3, control(JobAction::Release)},
      {"requeue", 3, control(JobAction::Requeue)},
      {"requeuehold", 8, control(JobAction::RequeueHeld)},
      {"suspend", 2, control(JobAction::Suspend)},
      {"resume", 3, control(JobAction::Resume)},
      {"update", 1,
       [](const Words& words) { return names_node(words) ? update_node(words) : update_jobs(words); }},
      {"reconfigure", 3, reconfigure},
      {"ping", 3, ping},
      {"version", 4, print_version},
  };
  const auto refuse = [&](std::initializer_list<std::string_view> names, std::string_view reason) {
    for (const auto name : names)
      keywords.push_back(
          {name, 3, [=](const Words&) -> int { fail("{} is not supported: {}", name, reason); }});
  };
  refuse({"top"}, "raise Nice on your jobs that are ahead instead");
  refuse({"create", "delete"}, "partitions are set in gpuq.toml");
  refuse({"shutdown", "reboot", "takeover", "setdebug"}, "`gpuq daemon` controls the daemon");
  refuse({"write"}, "gpuq does not show a job's copy of its script");
  refuse({"listpids", "pidinfo", "notify", "wait_job", "completing"},
         "`gpuq show JOB` tells what gpuq knows");
  return keywords;
}

int run_scontrol(Invocation& invocation) {
  ShowStyle style;
  bool already_so = false;
  const auto words = invocation.parse(
      scontrol_manual,
      {flag("oneliner", 'o', "print each record on one line", style.one_line),
       flag("details", 'd', "add a job's cores and cards, and a node's cards in use", style.details),
       clusters_option(already_so), flag("all", 'a', "", already_so), flag("hide", 0, "", already_so),
       flag("local", 0, "", already_so), invocation.noticed("quiet", 'Q', "", "errors are always reported"),
       invocation.noticed("verbose", 'v', "", why::no_verbosity),
       invocation.noticed("future", 'F', "", "there is only this machine"),
       invocation.noticed("federation", 0, "", why::no_federation),
       invocation.noticed("sibling", 0, "", why::no_federation),
       Invocation::refused("uid", 'u', "USER", "a queue acts only for its own user")});
  if (words.empty()) fail("there is no interactive mode; give a command, such as `scontrol show job`");
  Words known;
  for (const auto& keyword : scontrol_keywords(style, invocation)) {
    if (abbreviates(words[0], keyword.name, keyword.least))
      return keyword.run({words.begin() + 1, words.end()});
    known.emplace_back(keyword.name);
  }
  throw BareError(fmt::format("invalid keyword: {}.{} `scontrol --help` lists them.", words[0],
                              did_you_mean(words[0], known)));
}

}  // namespace
}  // namespace gpuq::slurm::query

int gpuq::slurm::scontrol(const Words& words) {
  return query::Invocation::run("scontrol", words, query::run_scontrol);
}
