#include "syntax/job_options.h"

#include <tuple>

#include "job/pattern.h"
#include "os/file.h"
#include "syntax/amounts.h"

namespace gpuq {
namespace {

template <typename Visit>
void for_each_job_option(JobOptions& lower, const JobOptions& upper, Visit visit) {
  using O = JobOptions;
  std::apply([&](auto... member) { (visit(lower.*member, upper.*member), ...); },
             std::tuple(&O::gpus, &O::gpu_type, &O::gpu_memory, &O::links, &O::cpus, &O::memory, &O::time,
                        &O::name, &O::output, &O::errors, &O::folder));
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
    const char letter = name[++at];
    if (letter != 'j' && letter != '%') {
      fail("'{}' has an unknown pattern; write %j for the job's number and %% for a percent sign", value);
    }
    file.pattern += letter == 'j' ? "{id}" : "%";
  }
  return file;
}

}  // namespace

Options job_option_table(JobOptions& target) {
  const auto into = [](auto& member, auto parse) {
    return [&member, parse](const std::string& value) { member = parse(value); };
  };
  const auto count_from = [](int least) {
    return [least](const std::string& value) { return parse_count(value, least); };
  };
  return {
      {"gpus", 'g', "N", "how many GPUs (default: none)", into(target.gpus, count_from(0))},
      {"gpu-type", 0, "TYPE", "a model or an architecture: a100, ampere", into(target.gpu_type, filled_in)},
      {"gpu-memory", 0, "SIZE", "the least memory on each GPU: 16G", into(target.gpu_memory, parse_size)},
      {"links", 0, "KIND", "links between the GPUs: best (default), p2p or any",
       into(target.links, parse_links)},
      {"cpus", 'c', "N", "hardware threads (default: a core for each GPU)", into(target.cpus, count_from(1))},
      {"memory", 'm', "SIZE", "memory to reserve, and the job's limit: 8G", into(target.memory, parse_size)},
      {"time", 't', "DURATION", "time limit: 30m, 12h, 14d (default: none)",
       into(target.time, parse_duration)},
      {"name", 'n', "NAME", "the job's name", into(target.name, filled_in)},
      {"output", 'o', "FILE", "output file; %j is the job's number (default: gpuq-%j.out)",
       into(target.output, parse_output_name)},
      {"error", 'e', "FILE", "file for errors (default: with the output)",
       into(target.errors, parse_output_name)},
      {"chdir", 0, "FOLDER", "where the job runs (default: here)", into(target.folder, filled_in)},
      flag("hold", 0, "do not start until released", target.hold),
  };
}

JobOptions overlay(JobOptions lower, const JobOptions& upper) {
  for_each_job_option(lower, upper, [](auto& low, const auto& high) {
    if (high) low = high;
  });
  lower.hold |= upper.hold;
  return lower;
}

JobOptions without(JobOptions lower, const JobOptions& upper) {
  for_each_job_option(lower, upper, [](auto& low, const auto& high) {
    if (high) low.reset();
  });
  return lower;
}

void apply_job_options(const JobOptions& options, Submission& submission) {
  auto& spec = submission.spec;
  auto& request = spec.request;
  request.gpus = options.gpus.value_or(0);
  if (request.gpus > 0) {
    request.gpu_type = options.gpu_type.value_or("");
    request.gpu_memory = options.gpu_memory;
    request.links = options.links.value_or(Links::Best);
  }
  request.cpus = options.cpus;
  if (options.memory > 0) request.memory = spec.memory_limit = options.memory;
  if (options.time > Seconds(0)) spec.time_limit = options.time;
  spec.name = options.name.value_or(spec.name);
  spec.output = options.output.value_or(spec.output);
  spec.errors = options.errors;
  if (options.folder) spec.folder = Path(spec.folder) / *options.folder;
  submission.hold = options.hold;
}

}  // namespace gpuq
