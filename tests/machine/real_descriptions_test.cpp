// What three programs printed on real machines, against the labels in the same folder.

#include "machine/closest_groups.h"
#include "machine/description.h"
#include "machine/listing.h"
#include "os/json.h"
#include "support/expect.h"
#include "support/files.h"
#include "syntax/amounts.h"

namespace gpuq::test {
namespace {

std::string smi_name_of(const Link& link) {
  return link.nvlinks > 0 ? fmt::format("NV{}", link.nvlinks) : std::string(name_of(link.path));
}

void expect_card_as_labelled(const Machine& machine, const Gpu& gpu, const Json& labels) {
  if (labels.contains("bus_ids")) {
    EXPECT_EQ(gpu.bus_id, labels["bus_ids"][gpu.index].get<std::string>());
  }
  const auto& all_near = labels["cpus_near_gpu"];
  const auto near = all_near.is_null() ? Json() : all_near[gpu.index];
  EXPECT_EQ(format_ranges(gpu.near_cpus), near.is_null() ? "" : near.get<std::string>());
  if (!labels.contains("links")) return;
  const auto cells = words_in(labels["links"][gpu.index].get<std::string>());
  for (std::size_t other = 0; other < cells.size(); ++other) {
    if (cells[other] == "X") continue;
    EXPECT_EQ(smi_name_of(machine.links[gpu.index][other]), cells[other] == "SOC" ? "SYS" : cells[other]);
  }
}

TEST(RealDescriptions, GiveTheirGpusAndGroups) {
  const auto folder = outside_data("topologies");
  if (!folder) GTEST_SKIP() << "the folder of real topologies is absent";
  const auto files = Json::parse(os::read_file(*folder / "expected.json"))["files"];
  ASSERT_FALSE(files.empty());
  for (const auto& [name, labels] : files.items()) {
    SCOPED_TRACE(name);
    Machine machine;
    try {
      machine = read_description(*folder / name);
    } catch (const Error& error) {
      EXPECT_FALSE(labels.value("loads_in_hwloc_2_9", true)) << error.what();
      EXPECT_THAT(error.what(), HasSubstr("XML format 3"));
      continue;
    }
    ASSERT_EQ(machine.gpus.size(), labels["gpu_count"]);
    EXPECT_EQ(Json(closest_groups(machine)), labels["best_groups"]);
    for (const auto& gpu : machine.gpus) expect_card_as_labelled(machine, gpu, labels);
  }
}

}  // namespace
}  // namespace gpuq::test
