#include <fmt/format.h>

#include <random>

#include "dialect/slurm/query/layout.h"
#include "dialect/slurm/query/sorted_lines.h"
#include "dialect/slurm/query/values.h"
#include "support/expect.h"
#include "syntax/host_list.h"

namespace gpuq::test {
namespace {

namespace query = slurm::query;
using namespace std::chrono_literals;

const std::vector<query::FieldName> sample_fields{
    {"JobID", 'i', "JOBID", -6}, {"JobIDRaw", 'A', "RAW", 4}, {"Name", 'j', "NAME", 5}};

TEST(QueryLayout, LettersPadAndCut) {
  const auto layout = query::letter_layout("<%.4i|%6j>%j%", sample_fields);
  EXPECT_EQ(layout.heading(), "<JOBI|NAME  >NAME\n");
  EXPECT_EQ(layout.line({7, "minimise", "md"}), "<   7|minimi>md\n");
}

TEST(QueryLayout, AWidthCountsCharacters) {
  EXPECT_EQ(query::letter_layout("%3j|%.3j", sample_fields).line({"ångström", "å"}), "ång|  å\n");
}

TEST(QueryLayout, ANamedFieldIsTwentyWideUnlessItHasAColon) {
  EXPECT_EQ(query::named_layout("jobid,name:.3x,NAME:", sample_fields).line({7, "a", "b"}),
            "7                     axb\n");
}

TEST(QueryLayout, ATableMarksWhatItCuts) {
  const auto layout = query::table_layout("job,name,name%-3", sample_fields, {});
  EXPECT_EQ(layout.heading(), "JOBID   NAME NAM \n------ ----- --- \n");
  EXPECT_EQ(layout.line({7, "minimise", "a"}), "7      mini+ a   \n");
}

TEST(QueryLayout, OnlyUsersTextHasItsDelimitersEscaped) {
  const auto layout = query::table_layout("jobid,name", sample_fields, {.delimited = true, .delimiter = ","});
  EXPECT_EQ(layout.line({"1_[1,3]", query::users_text("a,,b")}), "1_[1,3],a\\x2c\\x2cb\n");
}

TEST(QueryLayout, SortKeysOrderAsTheirValuesDo) {
  std::mt19937 chance(1);  // NOLINT(bugprone-random-generator-seed): so that a failure repeats.
  const auto draw = [&](const auto& choices) { return choices.at(chance() % choices.size()); };
  const auto any_value = [&] {
    return query::Value(draw(Words{"", "a", "ab", "b", "å"}),
                        draw(std::vector<std::int64_t>{INT64_MIN, -1, 0, 255, 256, INT64_MAX}));
  };
  const auto tied = [](const query::Value& value) { return std::tie(value.rank, value.text); };
  for (int round = 0; round < 5000; ++round) {
    const std::array values{any_value(), any_value(), any_value(), any_value()};
    const bool descending = round % 2 == 1;
    std::array<std::string, 2> keys;
    for (const int row : {0, 1}) {
      query::add_to_sort_key(keys.at(row), values.at(row), descending);
      query::add_to_sort_key(keys.at(row), values.at(row + 2));
    }
    const auto first = tied(values[descending ? 1 : 0]) <=> tied(values[descending ? 0 : 1]);
    ASSERT_EQ(keys[0] < keys[1], std::is_eq(first) ? tied(values[2]) < tied(values[3]) : std::is_lt(first));
  }
}

TEST(SortedLines, ARecordThatComesAgainHasOnlyItsLaterLines) {
  query::SortedLines lines;
  const auto add = [&](int record, const Words& texts) {
    lines.begin_record(JobId{record});
    for (const auto& text : texts) lines.add(text.substr(0, 1), text);
  };
  add(2, {"b early", "d early"});
  add(5, {"a gone"});
  add(1, {"c second", "c first"});
  add(2, {"a late"});
  add(5, {});
  EXPECT_THAT(lines.in_order(), ElementsAre("a late", "c second", "c first"));
}

TEST(QueryLayout, BadFormatsAreRefused) {
  EXPECT_THAT([] { query::letter_layout("%q", sample_fields); }, fails_with("%q"));
  EXPECT_THAT([] { query::letter_layout("%12", sample_fields); }, fails_with("no letter"));
  EXPECT_THAT([] { query::letter_layout("%99999999999999999999i", sample_fields); }, fails_with("10000"));
  EXPECT_THAT([] { query::named_layout(",", sample_fields); }, fails_with("no field"));
  EXPECT_THAT([] { query::table_layout("%5", sample_fields, {}); }, fails_with("Invalid field"));
  EXPECT_THAT([] { query::table_layout("name%wide", sample_fields, {}); }, fails_with("not a width"));
}

TEST(QueryValues, DurationsHaveSlurmsForms) {
  EXPECT_EQ(query::short_duration(7s), "0:07");
  EXPECT_EQ(query::short_duration(59min + 59s), "59:59");
  EXPECT_EQ(query::short_duration(2h), "2:00:00");
  EXPECT_EQ(query::short_duration(26h), "1-02:00:00");
  EXPECT_EQ(query::long_duration(7s), "00:00:07");
  EXPECT_EQ(query::cpu_duration(61250ms), "01:01.250");
  EXPECT_EQ(query::cpu_duration(1h + 5ms), "01:00:00");
}

TEST(QueryValues, ASizeTakesALargerUnitOnlyIfThatIsExact) {
  EXPECT_EQ(query::size_text(954 * mebibyte), "954M");
  EXPECT_EQ(query::size_text(1536 * mebibyte), "1.50G");
  EXPECT_EQ(query::size_text(2000 * mebibyte), "2000M");
  EXPECT_EQ(query::size_text(2048 * gibibyte), "2T");
  EXPECT_EQ(query::size_text(gibibyte, 'M', {.convert = false}), "1024M");
  EXPECT_EQ(query::size_text(gibibyte, 'M', {.unit = 'K'}), "1048576K");
}

TEST(HostList, ExpandsAndCompressesAsSlurmDoes) {
  EXPECT_THAT(expand_hosts("a[01-02,7],b c[1-2]x[3]"), ElementsAre("a01", "a02", "a7", "b", "c1x3", "c2x3"));
  EXPECT_EQ(compress_hosts({"a1", "a2", "b", "a3", "a05"}, false), "a[1-2],b,a[3,05]");
  EXPECT_EQ(compress_hosts({"a2", "a1", "b", "a3"}, true), "a[1-3],b");
}

TEST(HostList, RefusesWhatIsBrokenOrHuge) {
  EXPECT_THAT([] { expand_hosts("a[3-1]"); }, fails_with("rising range"));
  EXPECT_THAT([] { expand_hosts("a[1-"); }, fails_with("closing bracket"));
  EXPECT_THAT([] { expand_hosts("a[0-9223372036854775807]"); }, fails_with("at most"));
  EXPECT_THAT([] { expand_hosts("a[1-999][1-999]"); }, fails_with("at most"));
}

TEST(HostList, CompressingLosesNothing) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    Words hosts(1 + random() % 12);
    auto number = random() % 12;
    for (auto& host : hosts) {
      number += random() % 3;
      host = fmt::format("{}{:0{}}", random() % 5 == 0 ? "b" : "a", number, 1 + random() % 2);
    }
    EXPECT_EQ(expand_hosts(compress_hosts(hosts, false)), hosts);
  }
}

}  // namespace
}  // namespace gpuq::test
