#include "syntax/job_options.h"

#include <algorithm>
#include <csignal>
#include <tuple>

#include "job/fairness.h"
#include "job/pattern.h"
#include "os/file.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/job_refs.h"
#include "syntax/pasted.h"
#include "syntax/slurm_options.h"
#include "syntax/slurm_values.h"

namespace gpuq {
namespace {

template <typename Visit>
void for_each_job_option(JobOptions& lower, const JobOptions& upper, Visit visit) {
  using O = JobOptions;
  std::apply(
      [&](auto... member) { (visit(lower.*member, upper.*member), ...); },
      std::tuple(&O::nodes, &O::gpus, &O::gpu_type, &O::gpu_memory, &O::links, &O::cpus, &O::memory, &O::time,
                 &O::queue, &O::name, &O::output, &O::errors, &O::folder, &O::array, &O::dependencies,
                 &O::nice, &O::continue_lead, &O::continue_signal, &O::continue_with, &O::continue_file));
}

// A partition that is passed on to Slurm would win over a queue that is named later.
void forget_passed_partition(JobOptions& options) {
  std::erase_if(options.slurm_options,
                [](const std::string& option) { return name_of_slurm_option(option) == "partition"; });
}

std::string filled_in(const std::string& value) {
  if (value.empty()) fail("the value is empty");
  return value;
}

Links parse_links(const std::string& value) {
  const auto links = links_named(lower_case(value));
  if (!links) fail("'{}' is not one of best, p2p and any", value);
  return *links;
}

OutputFile parse_output_name(const std::string& value) {
  const auto name = literal_pattern(filled_in(value));
  OutputFile file;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] != '%') {
      file.pattern += name[at];
      continue;
    }
    switch (name[++at]) {
      case 'j': file.pattern += "{id}"; break;
      case 'A': file.pattern += "{array_id}"; break;
      case 'a': file.pattern += "{task}"; break;
      case '%': file.pattern += '%'; break;
      default:
        fail(
            "'{}' has an unknown pattern; write %j for the job's number, %A and %a for an array's and its "
            "task's, and %% for a percent sign",
            value);
    }
  }
  return file;
}

// Commas part the jobs, except in brackets: "7,137_[1,4]".
void add_predecessors(Dependencies& dependencies, std::string_view list) {
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = list.find_first_of(",[", start);
    if (end != std::string_view::npos && list[end] == '[') end = list.find(',', list.find(']', end));
    dependencies.push_back({{Condition::Kind::Succeeded, parse_job_ref(list.substr(start, end - start))}});
  }
}

int parse_saving_signal(const std::string& value) {
  const auto signal = read_signal(value);
  if (!signal || signal == SIGKILL || signal == SIGSTOP)
    fail("'{}' is no signal that a program can act on; give one such as TERM or USR1", value);
  return *signal;
}

std::optional<Continuation> continuation_asked(const JobOptions& options) {
  const bool is_own_program = options.continue_signal || options.continue_with || options.continue_file;
  if (!options.continues && !options.continue_lead && !is_own_program) return std::nullopt;
  return Continuation{.signal = is_own_program ? options.continue_signal.value_or(SIGTERM) : 0,
                      .lead = options.continue_lead,
                      .resume = options.continue_with.value_or(""),
                      .checkpoint = options.continue_file.value_or(OutputFile{}).pattern};
}

}  // namespace

TaskArray parse_task_array(std::string_view text) {
  const auto plain = plain_punctuation(text);
  const auto percent = plain.find('%');
  auto list = std::string_view(plain).substr(0, percent);
  if (list.starts_with('[') && list.ends_with(']')) list = list.substr(1, list.size() - 2);
  const int throttle = percent == std::string::npos ? 0 : parse_count(plain.substr(percent + 1), 0);
  return {parse_indices(list), throttle > 0 ? std::optional(throttle) : std::nullopt};
}

int parse_nice(std::string_view text) {
  const auto plain = plain_punctuation(text);
  const auto nice = to_integer(std::string_view(plain).substr(plain.starts_with('+') ? 1 : 0));
  if (!nice || *nice < -max_nice || *nice > max_nice)
    fail("'{}' is not a whole number from -{} to {}", text, max_nice, max_nice);
  return static_cast<int>(*nice);
}

Options job_option_table(JobOptions& target) {
  const auto into = [](auto& member, auto parse) {
    return [&member, parse](const std::string& value) { member = parse(value); };
  };
  const auto count_from = [](int least) {
    return [least](const std::string& value) { return parse_count(value, least); };
  };
  return {
      {"gpus", 'g', "N", "how many GPUs, or a share of one: 1/3 (default: none)",
       [&target](const std::string& value) {
         const auto amount = parse_gpu_amount(value);
         target.gpus = amount.gpus;
         target.card_parts = amount.card_parts;
       }},
      {"gpu-type", 0, "TYPE", "a model or an architecture: a100, ampere", into(target.gpu_type, filled_in)},
      {"gpu-memory", 0, "SIZE", "the least memory on each GPU: 16G", into(target.gpu_memory, parse_size)},
      {"links", 0, "KIND", "links between the GPUs: best (default), p2p or any",
       into(target.links, parse_links)},
      flag("mps", 0, "let the job's processes share its GPUs through an MPS daemon of its own", target.mps),
      {"cpus", 'c', "N", "hardware threads (default: a core for each GPU)", into(target.cpus, count_from(1))},
      {"memory", 'm', "SIZE", "memory to reserve, and the job's limit: 8G", into(target.memory, parse_size)},
      {"time", 't', "DURATION", "time limit: 30m, 12h, 14d (default: none)",
       into(target.time, parse_duration)},
      {"queue", 'q', "NAME", "the queue, or Slurm's partition",
       [&target](const std::string& value) {
         target.queue = filled_in(value);
         forget_passed_partition(target);
       }},
      {"name", 'n', "NAME", "the job's name", into(target.name, filled_in)},
      {"output", 'o', "FILE", "output file; %j is the job's number (default: gpuq-%j.out)",
       into(target.output, parse_output_name)},
      {"error", 'e', "FILE", "file for errors (default: with the output)",
       into(target.errors, parse_output_name)},
      {"chdir", 0, "FOLDER", "where the job runs (default: here)", into(target.folder, filled_in)},
      {"array", 0, "LIST", "run once for each number; 0-99%4 runs four at a time",
       into(target.array, parse_task_array)},
      {"after", 0, "JOB,...", "start once these jobs have succeeded",
       [&after = target.dependencies](const std::string& value) {
         add_predecessors(after ? *after : after.emplace(), value);
       }},
      {"nice", 0, "POINTS", "let other jobs go first; a point is an hour of waiting",
       into(target.nice, parse_nice)},
      flag("hold", 0, "do not start until released", target.hold),
      flag("continue", 0, "carry GROMACS or Amber across time limits, requeues and reboots",
           target.continues),
      {"continue-lead", 0, "DURATION", "stop the run this long before its time limit",
       into(target.continue_lead, parse_duration)},
      {"continue-file", 0, "FILE", "continue another program, which saves its state in FILE",
       into(target.continue_file, parse_output_name)},
      {"continue-signal", 0, "SIGNAL", "what makes that program save and stop (default: TERM)",
       into(target.continue_signal, parse_saving_signal)},
      {"continue-with", 0, "COMMAND", "what resumes it (default: the job itself)",
       into(target.continue_with, filled_in)},
      {"nodes", 0, "N", "on a cluster, how many nodes, each with the GPUs, CPUs and memory above",
       into(target.nodes, count_from(1))},
      {"slurm", 0, "OPTION", "on a cluster, an option for sbatch: --slurm=--qos=long",
       [&passed = target.slurm_options](const std::string& value) {
         passed.push_back(parse_slurm_option(value));
       }},
  };
}

JobOptions overlay(JobOptions lower, const JobOptions& upper) {
  for_each_job_option(lower, upper, [](auto& low, const auto& high) {
    if (high) low = high;
  });
  if (upper.gpus) lower.card_parts = upper.card_parts;
  if (upper.queue) forget_passed_partition(lower);
  lower.hold |= upper.hold;
  lower.mps |= upper.mps;
  lower.continues |= upper.continues;
  std::ranges::copy(upper.slurm_options, std::back_inserter(lower.slurm_options));
  return lower;
}

JobOptions without(JobOptions lower, const JobOptions& upper) {
  for_each_job_option(lower, upper, [](auto& low, const auto& high) {
    if (high) low.reset();
  });
  if (upper.gpus) lower.card_parts = 0;
  if (upper.queue) forget_passed_partition(lower);
  std::erase_if(lower.slurm_options, [&](const std::string& option) {
    return SlurmOptions(upper.slurm_options).has({name_of_slurm_option(option)});
  });
  return lower;
}

void apply_job_options(const JobOptions& options, Submission& submission) {
  auto& spec = submission.spec;
  auto& request = spec.request;
  request.gpus = options.gpus.value_or(0);
  request.card_parts = request.gpus == 1 ? options.card_parts : 0;
  if (request.gpus > 0) {
    request.gpu_type = options.gpu_type.value_or("");
    request.gpu_memory = options.gpu_memory;
    request.links = options.links.value_or(Links::Best);
  }
  spec.mps = options.mps && request.gpus > 0;
  request.cpus = options.cpus;
  spec.cluster.nodes = options.nodes.value_or(1);
  spec.cluster.slurm_options = options.slurm_options;
  if (options.memory > 0) request.memory = spec.memory_limit = options.memory;
  if (options.time > Seconds(0)) spec.time_limit = options.time;
  spec.queue = options.queue.value_or(spec.queue);
  spec.name = options.name.value_or(spec.name);
  spec.output = options.output.value_or(spec.output);
  spec.errors = options.errors;
  if (options.folder) spec.folder = Path(spec.folder) / *options.folder;
  spec.dependencies = options.dependencies.value_or(Dependencies{});
  if (options.array) {
    submission.array = options.array->tasks;
    spec.array_throttle = options.array->throttle;
  }
  spec.nice = options.nice.value_or(0);
  spec.continuation = continuation_asked(options);
  submission.hold = options.hold;
}

}  // namespace gpuq
