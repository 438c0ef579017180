#include "dialect/slurm/option_values.h"

#include <algorithm>
#include <array>
#include <utility>

#include "dialect/slurm/command.h"
#include "dialect/slurm/dates.h"
#include "dialect/slurm/dependencies.h"
#include "dialect/slurm/shards.h"
#include "dialect/support.h"
#include "job/fairness.h"
#include "os/environment.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/pasted.h"

namespace gpuq::slurm {
namespace {

Argument part_of(const Argument& argument, std::string_view part) {
  return {argument.option, std::string(part), argument.remarks};
}

void notice_idle_value(const Argument& argument, std::string_view reason) {
  decline(Support::Noticed, fmt::format("--{}={}", argument.option, argument.value), reason,
          argument.remarks);
}

[[noreturn]] void refuse_gpus(const Argument& argument) {
  fail(
      "Invalid generic resource (gres) specification: '{0}' is not one kind of GPU; "
      "write --{1}={2}2 or --{1}={2}TYPE:2",
      argument.value, argument.option, argument.option == "gres" ? "gpu:" : "");
}

// False if Slurm has no such type.
bool add_mail_type(MailWishes& wishes, const Argument& type) {
  const auto name = lower_case(type.value);
  const auto is = [&](auto... names) { return ((name == names) || ...); };
  if (is("none")) wishes = {};
  wishes.begin |= is("begin", "all");
  wishes.end |= is("end", "all");
  wishes.fail |= is("fail", "all");
  wishes.requeue |= is("requeue", "all");
  wishes.timeout |= is("time_limit");
  wishes.each_task |= is("array_tasks");
  if (is("none", "all", "begin", "end", "fail", "requeue", "time_limit", "array_tasks")) return true;
  notice_idle_value(type, "gpuq mails on BEGIN, END, FAIL, REQUEUE and TIME_LIMIT");
  return is("time_limit_50", "time_limit_80", "time_limit_90", "invalid_depend", "stage_out");
}

bool names_this_machine(std::string_view node) {
  return node == "localhost" || node.substr(0, node.find('.')) == os::host_name();
}

// To Slurm that is a percentage of a card, under a daemon that the site runs.
void refuse_lone_mps(const Argument& argument) {
  const auto value = lower_case(argument.value);
  if (value != "mps" && !value.starts_with("mps:")) return;
  fail(
      "--gres={} is not supported: it needs a cluster's own MPS daemon. Ask for a GPU, "
      "or a part of one with `#GPUQ --gpus 1/2`; `#GPUQ --mps` gives the job a daemon of its own.",
      argument.value);
}

}  // namespace

void refuse_value(const Argument& argument, std::string_view form) {
  throw SyntaxError(
      fmt::format("Invalid --{} specification: '{}' is not {}", argument.option, argument.value, form));
}

std::string any_text_in(const Argument& argument) {
  return argument.value;
}

std::string text_in(const Argument& argument) {
  if (argument.value.empty()) throw SyntaxError(fmt::format("--{} needs a value", argument.option));
  return argument.value;
}

bool yes_in(const Argument& argument) {
  const auto word = lower_case(argument.value);
  if (word == "no" || word == "0") return false;
  if (!word.empty() && word != "yes" && word != "1") refuse_value(argument, "yes or no");
  return true;
}

int count_in(const Argument& argument) {
  const auto count = to_integer(argument.value);
  if (!count || *count < 1 || *count > max_count) {
    fail("Invalid numeric value \"{}\" for --{}.", argument.value, argument.option);
  }
  return static_cast<int>(*count);
}

int nodes_in(const Argument& argument) {
  const auto range = plain_punctuation(argument.value);
  const auto dash = range.find('-', 1);
  const int least = count_in(part_of(argument, range.substr(0, dash)));
  if (dash != std::string::npos && count_in(part_of(argument, range.substr(dash + 1))) < least) {
    refuse_value(argument, "a rising range, such as 1-4");
  }
  return least;
}

int niceness_in(const Argument& argument) {
  const auto value = argument.value.empty() ? 100 : to_integer(plain_punctuation(argument.value));
  if (!value || *value < -max_nice || *value > max_nice)
    refuse_value(argument, fmt::format("a whole number within +/-{}", max_nice));
  return static_cast<int>(*value);
}

JobId job_id_in(const Argument& argument) {
  return parse_job_id(argument.value);
}

Bytes size_in(const Argument& argument) {
  const auto size = read_slurm_size(argument.value);
  if (!size) refuse_value(argument, "a whole number with K, M, G or T, such as 1500M");
  return *size;
}

SlurmGpus gpus_in(const Argument& argument) {
  const auto gpus = read_slurm_gpus(argument.value);
  if (!gpus) refuse_gpus(argument);
  return *gpus;
}

Seconds time_in(const Argument& argument) {
  const auto time = read_slurm_time(argument.value);
  if (!time) refuse_value(argument, "MINUTES, H:M:S or D-H:M:S");
  return *time;
}

Seconds patience_in(const Argument& argument) {
  return Seconds(argument.value.empty() ? 1 : count_in(argument));
}

Time date_in(const Argument& argument) {
  const auto date = read_date(argument.value, current_time(), Towards::Future);
  if (!date) refuse_value(argument, "a time such as 16:00, now+1hour or 2030-01-20T12:34");
  return *date;
}

TimeWarning warning_in(const Argument& argument) {
  constexpr int longest_lead = 65535;
  const auto text = lower_case(argument.value);
  const auto colon = text.find(':');
  const auto flags = colon == std::string::npos ? "" : text.substr(0, colon);
  const auto parts = split(std::string_view(text).substr(colon + 1), '@');
  const auto number = read_signal(parts.empty() ? "" : parts[0]);
  const auto lead = parts.size() == 1 ? 60 : to_integer(parts.size() == 2 ? parts[1] : "");
  if (!number || !lead || *lead < 0 || *lead > longest_lead ||
      flags.find_first_not_of("br") != std::string::npos) {
    refuse_value(argument, fmt::format("a signal and up to {} seconds, such as B:USR1@120", longest_lead));
  }
  const bool to_shell = flags.find('b') != std::string::npos;
  return {{*number, to_shell ? SignalTarget::Shell : SignalTarget::Steps}, Seconds(*lead)};
}

TaskArray array_in(const Argument& argument) {
  try {
    return parse_task_array(argument.value);
  } catch (const Error& error) {
    throw Rejection(fmt::format("Invalid job array specification: {}", error.what()));
  }
}

Dependencies dependencies_in(const Argument& argument) {
  try {
    return parse_dependencies(argument.value);
  } catch (const Error& error) {
    throw Rejection(fmt::format("Job dependency problem: {}", error.what()));
  }
}

bool appending_in(const Argument& argument) {
  const auto mode = lower_case(argument.value);
  if (!mode.starts_with('a') && !mode.starts_with('t')) refuse_value(argument, "append or truncate");
  return mode.starts_with('a');
}

bool exclusive_in(const Argument& argument) {
  const auto kind = lower_case(argument.value);
  if (kind.empty() || kind == "exclusive") return true;
  if (kind != "user" && kind != "mcs") refuse_value(argument, "user, mcs or left out");
  notice_idle_value(argument, "gpuq keeps jobs apart, not users");
  return false;
}

// Beside GPUs, other resources are a cluster's own. Alone, one is more likely a misspelling of "gpu".
void set_gres(Job& job, const Argument& argument) {
  std::optional<SlurmGpus> found;
  int card_parts = 0;
  for (const auto item : split(argument.value, ',')) {
    const auto shards = read_shards(item);
    if (shards) card_parts = parts_in_shards(shards->count, shards_per_gpu());
    const auto gpus = shards ? SlurmGpus{1, shards->type} : read_slurm_gres(item);
    if (gpus ? found.has_value() : lower_case(item).starts_with("gpu:")) refuse_gpus(argument);
    if (gpus) {
      found = gpus;
    } else if (!item.empty()) {
      notice_idle_value(part_of(argument, item), "GPUs are the only resource that gpuq counts");
    }
  }
  if (!found) refuse_lone_mps(argument);
  if (!found) refuse_gpus(argument);
  job.gpus = {*found, Per::Node};
  job.gpus_by_gres = true;
  job.card_parts = card_parts;
}

void set_layout(Job& job, const Argument& argument) {
  constexpr std::array levels{&Job::sockets_per_node, &Job::cores_per_socket, &Job::threads_per_core};
  const auto counts = split(argument.value, ':');
  if (counts.empty() || counts.size() > levels.size()) refuse_value(argument, "SOCKETS[:CORES[:THREADS]]");
  job.nodes = job.nodes.value_or(1);  // Unlike the long options, this one counts tasks without --nodes.
  for (std::size_t at = 0; at < counts.size(); ++at) {
    if (counts[at] != "*") job.*levels.at(at) = nodes_in(part_of(argument, counts[at]));
  }
}

void set_hint(Job& job, const Argument& argument) {
  const auto hint = lower_case(argument.value);
  if (hint == "nomultithread" || hint == "compute_bound" || hint == "memory_bound") {
    job.threads_per_core = 1;
  } else if (hint == "multithread") {
    job.threads_per_core.reset();
  } else {
    fail(
        "unrecognized --hint argument \"{}\"; "
        "it is nomultithread, multithread, compute_bound or memory_bound",
        argument.value);
  }
  job.hint = hint;
}

void add_mail_types(Job& job, const Argument& argument) {
  auto wishes = job.mail.value_or(MailWishes{});
  bool any_known = false;
  for (const auto type : split(argument.value, ',')) {
    if (!trim(type).empty()) any_known |= add_mail_type(wishes, part_of(argument, trim(type)));
  }
  if (!any_known) refuse_value(argument, "a list of BEGIN, END, FAIL, REQUEUE, TIME_LIMIT, ALL or NONE");
  job.mail = wishes;
}

void check_wanted_nodes(Job& /*job*/, const Argument& argument) {
  if (!std::ranges::all_of(split(argument.value, ','), names_this_machine))
    notice_idle_value(argument, reason::one_machine);
}

void check_excluded_nodes(Job& /*job*/, const Argument& argument) {
  if (std::ranges::any_of(split(argument.value, ','), names_this_machine))
    throw Rejection("Requested node configuration is not available: --exclude names the only machine");
  notice_idle_value(argument, reason::one_machine);
}

}  // namespace gpuq::slurm
