#include "md/log_format.h"

#include <algorithm>
#include <array>

namespace gpuq::md {

std::span<const LogFormat* const> log_formats() {
  static constexpr std::array formats{&amber_log, &gromacs_log, &lammps_log, &namd_log, &openmm_log};
  return formats;
}

LogNames log_names(std::string_view engine, const Words& command) {
  const auto formats = log_formats();
  const auto found = std::ranges::find(formats, engine, &LogFormat::engine);
  return found == formats.end() ? LogNames{} : (*found)->names(command);
}

void add_symptom(RunLog& log, const char* tag, Quote quote, std::string cause, std::string fix) {
  if (find_symptom(log, tag)) return;
  log.symptoms.push_back(
      {.tag = tag, .cause = std::move(cause), .fix = std::move(fix), .quote = std::move(quote)});
}

void set_failed(RunLog& log, Quote quote) {
  if (log.ending == Ending::Failed) return;
  log.ending = Ending::Failed;
  log.ending_quote = std::move(quote);
}

void add_device(RunLog& log, std::optional<int> device, const Line& line) {
  constexpr int most_devices = 64;
  if (!device || *device >= most_devices) return;
  const auto place = std::ranges::lower_bound(log.devices, *device);
  if (place == log.devices.end() || *place != *device) log.devices.insert(place, *device);
  log.gpus_used = static_cast<int>(log.devices.size());
  if (!log.gpus_quote) log.gpus_quote = line.quote();
}

}  // namespace gpuq::md
