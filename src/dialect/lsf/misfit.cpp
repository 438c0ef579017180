#include "dialect/lsf/misfit.h"

#include <fmt/core.h>

#include "dialect/lsf/labels.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::lsf {
namespace {

// With affinity[], a slot is several CPUs.
std::string fix_for_cpus(int most, const JobSpec& spec) {
  const int each = spec.request.cpus.value_or(1) / parse_count(spec.labels.at(label::slots), 1);
  return most >= each ? fmt::format("Override it with -n {}", most / each) : "Ask for less in affinity[]";
}

std::string fix_for(const Misfit& misfit, const JobSpec& spec) {
  using enum Misfit::Part;
  const auto& request = spec.request;
  const auto& fits = misfit.fits;
  switch (misfit.part) {
    case Gpus:
      return fmt::format("{}Override it with -gpu num={}",
                         request.cpus > 1 ? "A count in rusage[] is for each slot. " : "", fits);
    case GpuType:
      return "Override it with -gpu " + shell_quote(fmt::format("num={}:gmodel={}", request.gpus, fits));
    case GpuMemory: return fmt::format("Override it with -gpu num={}:gmem={}", request.gpus, fits);
    case Links: return fmt::format("Override it with -gpu num={}:glink=no", request.gpus);
    case Cpus: return fix_for_cpus(parse_count(fits, 1), spec);
    case TimeLimit:
      return fmt::format("Override it with -W {}", parse_duration(fits) / std::chrono::minutes(1));
    case Queue: return fmt::format("Override it with -q {}", fits);
    case Dependency:
    case Limit:
    case Memory: break;
  }
  // A -R on the command line would discard the script's others, its GPUs among them.
  return fmt::format("Lower it to rusage[mem={}]", fits);
}

}  // namespace

std::string explain_misfit(const Misfit& misfit, const JobSpec& spec) {
  std::string heading;
  if (misfit.part == Misfit::Part::Cpus) heading = "Too many processors requested: ";
  if (misfit.part == Misfit::Part::Queue) heading = spec.queue + ": No such queue: ";
  if (misfit.part == Misfit::Part::Dependency) heading = "No matching job found: ";
  if (misfit.part == Misfit::Part::Limit) heading = "Resource limit reached: ";
  return heading + misfit.cause + (misfit.fits.empty() ? "" : ". " + fix_for(misfit, spec));
}

}  // namespace gpuq::lsf
