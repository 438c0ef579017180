#include "cli/farm_results.h"

#include <fcntl.h>

#include <algorithm>

#include "os/error.h"
#include "os/json.h"
#include "syntax/amounts.h"
#include "syntax/table.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

std::vector<int> ascending_cpus(const step::Lane& lane) {
  auto cpus = lane.resources.cpus;
  std::ranges::sort(cpus);
  return cpus;
}

std::string lane_text(const step::Lane& lane) {
  const auto& cards = lane.resources.cards;
  const auto part =
      cards.empty() ? "CPU " + format_ranges(ascending_cpus(lane)) : "GPU " + step::card_numbers(cards);
  return lane.host.empty() ? part : fmt::format("{} of {}", part, lane.host);
}

}  // namespace

FarmResults::FarmResults(const step::Farm& farm, const Path& file)
    : farm_(farm), runs_(farm.commands.size()) {
  if (!file.empty()) file_ = os::open_file(file, O_WRONLY | O_CREAT | O_APPEND, 0666);
}

void FarmResults::started(const step::FarmRun& run) const {
  tell("gpuq", "farm",
       fmt::format("{} of {} starts on {}: {}", run.number, runs_.size(), lane_text(farm_.lanes[run.lane]),
                   farm_.commands[run.number - 1].text));
}

void FarmResults::ended(const step::FarmRun& run) {
  runs_[run.number - 1] = run;
  tell("gpuq", "farm",
       fmt::format("{} of {} ended with status {} after {}", run.number, runs_.size(), run.status,
                   format_duration(run.ended - run.started)));
  try {
    if (file_) append(run);
  } catch (const Error& error) {
    // No reason to end the runs on the other cards.
    tell("gpuq", "warning", fmt::format("command {} is not in the results: {}", run.number, error.what()));
  }
}

void FarmResults::append(const step::FarmRun& run) const {
  const auto& lane = farm_.lanes[run.lane];
  const auto& command = farm_.commands[run.number - 1];
  auto gpus = Json::array();
  for (const auto& card : lane.resources.cards) gpus.push_back(card.number);
  Json line{{"number", run.number},
            {"line", command.line},
            {"command", command.text},
            {"gpus", gpus},
            {"cpus", ascending_cpus(lane)},
            {"exit_status", run.status},
            {"elapsed_seconds", std::chrono::duration<double>(run.ended - run.started).count()}};
  if (!lane.host.empty()) line["host"] = lane.host;
  os::write_all(file_.get(), line.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n');
}

void FarmResults::print_table() const {
  std::vector<Row> rows;
  for (const auto& run : runs_) {
    const auto& command = farm_.commands[rows.size()].text;
    const auto number = std::to_string(rows.size() + 1);
    if (run) {
      rows.push_back({number,
                      lane_text(farm_.lanes[run->lane]),
                      format_duration(run->ended - run->started),
                      {std::to_string(run->status), run->status == 0 ? Colour::Green : Colour::Red},
                      command});
    } else {
      rows.push_back({number, "-", "-", {"not run", Colour::Yellow}, command});
    }
  }
  fmt::print("{}", format_table({"N", "ON", "TIME", "STATUS", "COMMAND"}, rows));
}

int FarmResults::highest_status() const {
  int highest = 0;
  for (const auto& run : runs_) highest = std::max(highest, run ? run->status : 0);
  return highest;
}

}  // namespace gpuq::cli
