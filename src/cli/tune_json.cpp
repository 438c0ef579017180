#include "cli/tune_json.h"

#include "cli/json_output.h"
#include "tune/statistics.h"
#include "tune/wording.h"

namespace gpuq::cli {
namespace {

Json option_json(std::size_t index, const tune::Tuning& tuning) {
  const auto& candidate = tuning.candidates[index];
  const auto& speeds = candidate.speeds;
  const auto mean = speeds.empty() ? std::nullopt : std::optional(tune::mean_of(speeds));
  const auto spread = tune::spread_of(speeds);
  const auto hourly = [&](std::optional<double> speed) {
    return speed ? tune::per_gpu_hour(*speed, candidate) : std::nullopt;
  };
  return {{"label", label_of(candidate)},
          {"gpus", candidate.layout.gpus},
          {"cpus", candidate.layout.cpus()},
          {"runs", candidate.layout.runs},
          {"variant", text_or_null(candidate.variant.label)},
          {"status", name_of(standing_of(index, tuning))},
          {"cause", text_or_null(candidate.failure.empty() ? candidate.discounted : candidate.failure)},
          {"speeds", speeds},
          {"speed", mean},
          {"spread", spread},
          {"per_gpu_hour", hourly(mean)},
          {"per_gpu_hour_spread", hourly(spread)}};
}

Json answer_json(const std::optional<tune::Answer>& answer, const tune::Tuning& tuning) {
  if (!answer) return nullptr;
  const auto& candidate = tuning.candidates[answer->candidate];
  auto json = option_json(answer->candidate, tuning);
  json.update({{"option", answer->candidate},
               {"speed", answer->speed},
               {"per_gpu_hour", tune::per_gpu_hour(answer->speed, candidate)},
               {"projected", answer->projected},
               {"within_noise_of", answer->ties},
               {"sbatch", advised_script(tuning, candidate, tune::Directives::Slurm)},
               {"bsub", advised_script(tuning, candidate, tune::Directives::Lsf)}});
  return json;
}

}  // namespace

Json tuning_json(const tune::Tuning& tuning) {
  const auto verdict = judge(tuning);
  auto options = Json::array();
  for (std::size_t at = 0; at < tuning.candidates.size(); ++at) options.push_back(option_json(at, tuning));
  return {{"id", tuning.id > 0 ? Json(tuning.id) : Json()},
          {"began", timestamp_or_null(tuning.began)},
          {"elapsed_seconds", seconds_or_null(tuning.took)},
          {"budget_seconds", tuning.budget.count()},
          {"length_seconds", tuning.length.count()},
          {"ending", name_of(tuning.ending)},
          {"command", tuning.command},
          {"folder", tuning.folder},
          {"engine", tuning.engine},
          {"program", tuning.program},
          {"atoms", tuning.atoms},
          {"machine", tuning.machine},
          {"unit", tuning.unit},
          {"options", options},
          {"fastest", answer_json(verdict.fastest, tuning)},
          {"sampling", answer_json(verdict.sampling, tuning)},
          {"gpu_helps", verdict.gpu_helps},
          {"conclusions", verdict.conclusions},
          {"notes", closing_notes(tuning)}};
}

}  // namespace gpuq::cli
