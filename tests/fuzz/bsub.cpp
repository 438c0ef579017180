// What users write for LSF's commands.

#include "config/settings.h"
#include "dialect/lsf/job_ids.h"
#include "dialect/lsf/query/custom_listing.h"
#include "dialect/lsf/translate.h"
#include "dialect/sbatch_script/sbatch_script.h"
#include "fuzz/drafts.h"

namespace gpuq::fuzz {
namespace {

template <bool ForCluster>
void bsub_script(std::string_view text) {
  check_draft(
      lsf::translate({.script = make_script("job.sh", text), .remarks = {.for_cluster = ForCluster}}, {}, {})
          .draft);
}

void bsub_line(std::string_view text) {
  Source source;
  lsf::GivenOptions options;
  source.arguments = lsf::take_options(words_between(text, '\n'), options, source.remarks);
  check_draft(lsf::translate(source, options, {}).draft);
}

void script_for_slurm(std::string_view text) {
  const auto written = as_sbatch_script(make_script("job.sh", text), {}).text;
  require(written.starts_with("#!"), "sbatch gets a script with an interpreter");
}

void resource_requirement(std::string_view text) {
  Remarks remarks;
  lsf::Requirements requirements;
  lsf::read_requirements(text, requirements, {{}, remarks});
  lsf::check_selections(requirements.selections, {"lab", 32, 4, 128 * gibibyte}, {});
}

void gpu_request(std::string_view text) {
  Remarks remarks;
  require(lsf::read_gpu_request(text, {{}, remarks}).count.amount >= 0, "a count is not negative");
}

void lsf_dependency(std::string_view text) {
  for (const auto& alternatives : lsf::by_numbers_alone(lsf::read_prerequisite(text)))
    require(!alternatives.empty(), "a dependency has a condition");
}

void lsf_job(std::string_view text) {
  auto name = text;
  const auto wanted = take_line(name);
  lsf::name_matches(wanted, name);
  const auto job = lsf::parse_lsf_id(text);
  require_success("an id reads as it is written",
                  [&] { require(lsf::parse_lsf_id(lsf::lsf_id(job)) == job, "it stays the same"); });
}

void lsf_format(std::string_view text) {
  const std::vector<lsf::query::FieldName> fields{{"jobid id", 7}, {"stat", 5}, {"job_name name", 10}};
  const lsf::query::Shape shape{.format = std::string(text), .json = text.size() % 2 == 0};
  lsf::query::CustomListing("bjobs", shape, fields).add([](std::size_t) { return "水 \xff\n"; });
}

void lsf_configuration(std::string_view text) {
  put("lsf.conf", text);
  succeeds([] { require(lsf::site_settings().memory_unit.value_or(1) > 0, "a unit is more than nothing"); });
  put("lsf.conf", "");
}

}  // namespace

Target bsub_target() {
  return {"bsub",
          {{"script", bsub_script<false>},
           {"cluster", bsub_script<true>},
           {"line", bsub_line},
           {"translate", script_for_slurm},
           {"-R", resource_requirement},
           {"-gpu", gpu_request},
           {"-w", lsf_dependency},
           {"job", lsf_job},
           {"format", lsf_format},
           {"lsf.conf", lsf_configuration}}};
}

}  // namespace gpuq::fuzz
