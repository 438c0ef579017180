#include "config/settings.h"
#include "config/settings_in_force.h"
#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

// The example's settings, uncommented, by the header of their table.
std::map<std::string, std::string> example_tables() {
  const auto text = os::read_file(source_path("examples/gpuq.toml"));
  std::map<std::string, std::string> tables;
  std::string header;
  for (const auto line : split(text, '\n')) {
    EXPECT_TRUE(line.empty() || line.starts_with('#')) << line;
    if (line.size() < 2 || line[1] == ' ') continue;
    if (line[1] == '[') header = line.substr(1);
    tables[header] += fmt::format("{}\n", line.substr(1));
  }
  return tables;
}

// The reader lists them when it meets a key that is like none.
Words keys_allowed_under(const std::string& header) {
  Words keys;
  try {
    parse_settings(header + "\nzzzzzzzzzzzz = 1\n", "gpuq.toml");
  } catch (const Error& error) {
    constexpr std::string_view lead = "The keys here are ";
    const std::string message = error.what();
    const auto list = message.substr(message.find(lead) + lead.size());
    for (const auto key : split(std::string_view(list).substr(0, list.find('.')), ','))
      keys.emplace_back(trim(key));
  }
  return keys;
}

TEST(ExampleSettings, LoadOnceUncommented) {
  std::string all;
  for (const auto& [header, lines] : example_tables()) all += lines;
  const auto settings = parse_settings(all, "gpuq.toml");
  EXPECT_EQ(settings.queues.at(0).max_gpus, 1);
  EXPECT_EQ(settings.kill_wait, Settings().kill_wait);
  EXPECT_EQ(settings.record_keep, Settings().record_keep);
  EXPECT_EQ(settings.user_limits.waiting_jobs, Settings().user_limits.waiting_jobs);
}

TEST(ExampleSettings, NameEverySetting) {
  const auto tables = example_tables();
  for (const auto& [header, lines] : tables) {
    if (header.starts_with("[users.")) continue;  // It has the keys of [user_limits].
    const auto keys = keys_allowed_under(header);
    EXPECT_THAT(keys, Not(IsEmpty())) << header;
    for (const auto& key : keys) {
      const auto inner =
          header.empty() ? '[' + key : fmt::format("{}.{}", header.substr(0, header.size() - 1), key);
      const auto table = tables.lower_bound(inner + '.');
      const bool has_table =
          tables.contains(inner + ']') || (table != tables.end() && table->first.starts_with(inner + '.'));
      EXPECT_TRUE(has_table || ('\n' + lines).find(fmt::format("\n{} = ", key)) != std::string::npos)
          << "examples/gpuq.toml lacks " << header << ' ' << key;
    }
  }
}

}  // namespace
}  // namespace gpuq::test
