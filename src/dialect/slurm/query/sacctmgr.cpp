#include <fmt/format.h>

#include "dialect/slurm/query/commands.h"
#include "dialect/slurm/query/invocation.h"
#include "dialect/slurm/query/layout.h"
#include "dialect/slurm/query/selection.h"
#include "os/environment.h"

namespace gpuq::slurm::query {
namespace {

constexpr Manual sacctmgr_manual{
    "[OPTION...] list user|account|association|qos|cluster [NAME] [format=FIELDS]",
    "Answers workflow tools that check an account. gpuq accepts any account and quality of service, so it\n"
    "lists those of recent jobs, and those in SBATCH_ACCOUNT and SBATCH_QOS.",
    "sacctmgr -n -s list user $USER format=account%20"};

constexpr std::chrono::days recent{31};
constexpr int most_recent_jobs = 1000;

struct Association {
  std::string user{};
  std::string account{};
  std::string name{};  // Of what the row is about.
  std::string qualities{};
};

Fields<Association> association_fields() {
  using Row = const Association&;
  Fields<Association> fields{
      {{"Account", 0, "", 10}, [](Row row) { return users_text(row.account); }},
      {{"AdminLevel", 0, "Admin", 9}, Always{"None"}},
      {{"Cluster", 0, "", 10}, Always{cluster_name}},
      {{"Name", 0, "", 10}, [](Row row) { return users_text(row.name); }},
      {{"QOS", 0, "", 20}, [](Row row) { return users_text(row.qualities); }},
      {{"User", 0, "", 10}, &Association::user},
  };
  // gpuq has no such defaults or limits.
  const std::initializer_list<FieldName> unset{{"ControlHost", 0, "", 15},
                                               {"ControlPort", 0, "", 12},
                                               {"DefaultAccount", 0, "Def Acct", 10},
                                               {"DefaultQOS", 0, "Def QOS", 9},
                                               {"Description", 0, "Descr", 20},
                                               {"FairShare", 0, "Share", 9},
                                               {"Flags", 0, "", 40},
                                               {"GraceTime", 0, "", 10},
                                               {"GrpJobs", 0, "", 7},
                                               {"GrpSubmit", 0, "", 9},
                                               {"GrpTRES", 0, "", 13},
                                               {"GrpTRESMins", 0, "", 13},
                                               {"GrpTRESRunMins", 0, "", 13},
                                               {"GrpWall", 0, "", 11},
                                               {"MaxCPUMins", 0, "", 11},
                                               {"MaxCPUs", 0, "", 8},
                                               {"MaxJobs", 0, "", 7},
                                               {"MaxJobsPU", 0, "", 9},
                                               {"MaxNodes", 0, "", 8},
                                               {"MaxSubmitJobs", 0, "MaxSubmit", 9},
                                               {"MaxSubmitPU", 0, "", 11},
                                               {"MaxTRES", 0, "", 13},
                                               {"MaxTRESMins", 0, "", 13},
                                               {"MaxTRESPerNode", 0, "", 14},
                                               {"MaxTRESPU", 0, "", 13},
                                               {"MaxWall", 0, "", 11},
                                               {"Organization", 0, "Org", 20},
                                               {"Partition", 0, "", 10},
                                               {"Priority", 0, "", 10},
                                               {"RPC", 0, "", 5},
                                               {"Share", 0, "", 9}};
  for (const auto& name : unset) fields.push_back({name, Always{""}});
  return fields;
}

enum class Topic { Users, UsersWithAccounts, Accounts, Associations, Qualities, Clusters };

struct Inquiry {
  Topic topic = Topic::Users;
  Words names{};
  Words users{};
  Words accounts{};
  Words format{};
};

Topic topic_named(const std::string& word) {
  if (abbreviates(word, "users")) return Topic::Users;
  if (abbreviates(word, "accounts", 2)) return Topic::Accounts;
  if (abbreviates(word, "associations", 2)) return Topic::Associations;
  if (abbreviates(word, "qos")) return Topic::Qualities;
  if (abbreviates(word, "clusters", 2)) return Topic::Clusters;
  fail("No valid entity in list command: '{}' is not user, account, association, qos or cluster", word);
}

std::string_view usual_association_fields(Topic topic) {
  switch (topic) {
    case Topic::Users: return "User,DefaultAccount,AdminLevel";
    case Topic::UsersWithAccounts:
      return "User,DefaultAccount,AdminLevel,Cluster,Account,Partition,Share,Priority,"
             "MaxJobs,MaxNodes,MaxCPUs,MaxSubmit,MaxWall,MaxCPUMins,QOS,DefaultQOS";
    case Topic::Accounts: return "Account,Description,Organization";
    case Topic::Qualities: return "Name,Priority,GraceTime,Flags,GrpTRES,MaxTRES,MaxWall";
    case Topic::Clusters:
      return "Cluster,ControlHost,ControlPort,RPC,Share,GrpJobs,GrpTRES,GrpSubmit,MaxJobs,MaxTRES,MaxSubmit,"
             "MaxWall,QOS,DefaultQOS";
    case Topic::Associations: break;
  }
  return "Cluster,Account,User,Partition,Share,Priority,GrpJobs,GrpTRES,GrpSubmit,GrpWall,GrpTRESMins,"
         "MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins,QOS,DefaultQOS,GrpTRESRunMins";
}

// Where the value of KEY=VALUE goes.
Words& list_for(const std::string& key, Inquiry& inquiry) {
  if (abbreviates(key, "format")) return inquiry.format;
  if (abbreviates(key, "names")) return inquiry.names;
  if (abbreviates(key, "users")) return inquiry.users;
  if (abbreviates(key, "accounts")) return inquiry.accounts;
  fail("{}= is not supported; gpuq selects by name=, user= and account=", key);
}

Inquiry read_inquiry(const Words& words, bool with_accounts) {
  if (words.size() < 2 || !(abbreviates(words[0], "list") || abbreviates(words[0], "show", 3)))
    fail("only `list` and `show` are supported, as in `sacctmgr list user`: gpuq has no accounts to manage");
  Inquiry inquiry{topic_named(words[1])};
  for (const auto& word : Words(words.begin() + 2, words.end())) {
    const auto equals = word.find('=');
    if (abbreviates(word, "withassoc", 5)) {
      with_accounts = true;
    } else if (lower_case(word) != "where") {
      auto& list = equals == std::string::npos ? inquiry.names : list_for(word.substr(0, equals), inquiry);
      std::ranges::move(comma_list(word.substr(equals + 1)), std::back_inserter(list));
    }
  }
  if (with_accounts && inquiry.topic == Topic::Users) inquiry.topic = Topic::UsersWithAccounts;
  if (inquiry.format.empty()) inquiry.format.emplace_back(usual_association_fields(inquiry.topic));
  return inquiry;
}

std::set<std::string> labels_in_use(const std::vector<JobRecord>& jobs, const char* key,
                                    const char* variable) {
  std::set<std::string> values;
  if (const auto value = os::variable(variable)) values.insert(*value);
  for (const auto& job : jobs) {
    const auto found = job.spec.labels.find(key);
    if (found != job.spec.labels.end() && !found->second.empty()) values.insert(found->second);
  }
  return values;
}

std::vector<Association> associations_for(Topic topic) {
  const auto user = os::user_name();
  if (topic == Topic::Users) return {{.user = user, .name = user}};
  if (topic == Topic::Clusters) return {{.name = std::string(cluster_name)}};
  const auto jobs =
      open_backend()->jobs({.finished_since = current_time() - recent, .most_finished = most_recent_jobs});
  const auto qualities = labels_in_use(jobs, "qos", "SBATCH_QOS");
  std::vector<Association> rows;
  if (topic == Topic::Qualities) {
    for (const auto& quality : qualities) rows.push_back({.name = quality});
    return rows;
  }
  for (const auto& account : labels_in_use(jobs, "account", "SBATCH_ACCOUNT")) {
    rows.push_back({user, account, topic == Topic::UsersWithAccounts ? user : account,
                    fmt::to_string(fmt::join(qualities, ","))});
  }
  return rows;
}

int run_sacctmgr(Invocation& invocation) {
  TableStyle style;
  bool no_header = false;
  bool with_accounts = false;
  bool describe = false;
  bool already_so = false;
  const auto words = invocation.parse(
      sacctmgr_manual, {flag("associations", 's', "give a user a row for each account", with_accounts),
                        flag("noheader", 'n', "print no headings", no_header),
                        {"parsable", 'p', "", "put a | after each cell",
                         [&](const std::string&) { style.delimited = style.closed = true; }},
                        flag("parsable2", 'P', "put a | between cells", style.delimited),
                        flag("helpformat", 0, "list the fields", describe),
                        flag("immediate", 'i', "", already_so),
                        flag("readonly", 'r', "", already_so),
                        flag("quiet", 'Q', "", already_so),
                        invocation.noticed("verbose", 'v', "", why::no_verbosity)});
  const auto fields = association_fields();
  if (describe) {
    fmt::print("{}", describe_fields(names_of(fields)));
    return 0;
  }
  const auto inquiry = read_inquiry(words, with_accounts);
  const auto layout = table_layout(fmt::to_string(fmt::join(inquiry.format, ",")), names_of(fields), style);
  const auto rows = associations_for(inquiry.topic);
  if (rows.empty())
    invocation.notice(
        "gpuq accepts any account or QOS, and lists only those in use or in SBATCH_ACCOUNT and SBATCH_QOS");
  if (!no_header) fmt::print("{}", layout.heading());
  for (const auto& row : rows) {
    if (admits(inquiry.names, row.name) && admits(inquiry.users, row.user) &&
        admits(inquiry.accounts, row.account))
      fmt::print("{}", format_row(layout, fields, row));
  }
  return 0;
}

}  // namespace
}  // namespace gpuq::slurm::query

int gpuq::slurm::sacctmgr(const Words& words) {
  return query::Invocation::run("sacctmgr", words, query::run_sacctmgr);
}
