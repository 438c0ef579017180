#include "report/html/axes.h"
#include "report/html/pages.h"
#include "report/html/plots.h"
#include "report/usage/ledger.h"
#include "support/expect.h"
#include "support/fake_gpus.h"
#include "support/queue_lab.h"
#include "syntax/text.h"
#include "views/past_jobs.h"

namespace gpuq::test {
namespace {

Words labels_of(const std::vector<html::Tick>& ticks) {
  Words labels(ticks.size());
  std::ranges::transform(ticks, labels.begin(), &html::Tick::label);
  return labels;
}

// With the text wherever a user, a log or a machine's description can put one.
report::Report report_holding(const std::string& text) {
  report::Report report{.subject = text, .job = past_job(1, text, {0}, 0, 2), .notes = {text}};
  report.job->spec.name = text;
  report.verdict = {.engine = "gromacs", .version = text, .ns_per_day = 5};
  report.cards = {{0, text, text}};
  report.runs = {{{.log = {.engine = "gromacs", .version = text, .file = text, .command = text}}}};
  report.findings = {{text, report::Severity::Note, text, {'`' + text + '`'}, {{text, 1, text}}, text}};
  report.history = {
      .started = at_hour(0),
      .samples = {{.ended = at_hour(1), .busy_cores = 1, .cards = {{50}}, .ns_per_day = 5}},
      .processes = {{.name = text, .last_seen = at_hour(1), .threads = {{1, text, Seconds(9)}}}}};
  return report;
}

Words pages_holding(const std::string& text) {
  const auto report = report_holding(text);
  report::Ledger ledger({.gpus = {{.uuid = "SIM-0", .model = text}}}, {at_hour(0), at_hour(3)});
  for (const auto& job : {*report.job, past_job(2, "ana", {0}, 2, 3)})
    ledger.add(report::stints_of(job, ledger.period, at_hour(3), {}).at(0));
  return {html::report_page(report), html::comparison_page(report::compare({report, report})),
          html::usage_page(ledger)};
}

// The characters that give a page its structure.
std::string skeleton_of(std::string page) {
  std::erase_if(
      page, [](char letter) { return std::string_view("<>\"\x1b\xff").find(letter) == std::string::npos; });
  return page;
}

TEST(Pages, UsersTextChangesNothingButText) {
  const auto plain = pages_holding("a-plain-name-that-is-just-as-long-as-the-other");
  const auto odd = pages_holding("\"'></title><img src=x onerror=f()>&lt;{}\x1b\xff");
  for (std::size_t at = 0; at < odd.size(); ++at) {
    EXPECT_EQ(skeleton_of(odd[at]), skeleton_of(plain[at])) << at;
    EXPECT_THAT(odd[at], HasSubstr("&lt;img src=x onerror=f()&gt;&amp;lt;{}"));
  }
}

TEST(Pages, ReferToNothingOutside) {
  for (const auto& page : pages_holding("water")) {
    EXPECT_THAT(page, HasSubstr("default-src 'none'"));
    for (const char* way_out : {"://", "src=", "url(", "@import", "<script"})
      EXPECT_THAT(page, Not(HasSubstr(way_out)));
  }
}

TEST(Pages, AreWrittenForJobsAndTheirComparison) {
  QueueLab lab;
  FakeGpus gpus(lab, 1);
  gpus.add("sensors 0 70 250");
  const auto job = lab.start({"--gpus=1", "--name=<b>"});
  const auto page = [&] { return lab.gpuq({"report", job, "--html=-"}).out; };
  ASSERT_TRUE(
      eventually([&] { return page().find("GPU power over time, at most 250 W") != std::string::npos; }));
  EXPECT_THAT(page(), testing::AllOf(HasSubstr("Job 1 (&lt;b&gt;)"), Not(HasSubstr("Speed over time"))));
  EXPECT_EQ(lab.gpuq({"report", job, job, "--html", "both.html"}).out, "Wrote both.html\n");
  EXPECT_THAT(lab.read("both.html"), HasSubstr("A comparison of 2 runs"));
  EXPECT_THAT(lab.gpuq({"report", "--html", job}).err, HasSubstr("as well as the page"));
  EXPECT_THAT(lab.gpuq({"report", job, "--html=-", "--json"}).err, HasSubstr("either --json or --html"));
}

TEST(Plots, WhatIsNotKnownIsAGapAndZeroIsALine) {
  JobHistory history{.started = at_hour(0)};
  for (const auto cores : std::vector<std::optional<double>>{4, std::nullopt, 0, 2})
    history.samples.push_back(
        {.ended = at_hour(static_cast<double>(history.samples.size() + 1)), .busy_cores = cores});
  const auto plot_of = [&](const html::Figure& figure) {
    return html::time_plot({.series = {html::series_of(history, "", 0, figure)}}).source();
  };
  EXPECT_THAT(plot_of(&Sample::busy_cores),
              HasSubstr(R"(d="M0.0 0L0.0 0L250.0 0M500.0 1000L500.0 1000L750.0 1000L750.0 500L1000.0 500")"));
  EXPECT_EQ(plot_of(&Sample::waiting_cores), "");

  const auto bars =
      html::bar_chart({.bars = {html::bar_of("none", 0, 0), html::bar_of("unknown", {}, 0)}}).source();
  EXPECT_THAT(bars, HasSubstr(R"(unknown</span><svg aria-hidden="true"></svg><span class="amount">–)"));
  EXPECT_THAT(bars, HasSubstr(R"(<span class="amount">0<)"));
}

TEST(Plots, AxesHaveRoundLabels) {
  EXPECT_THAT(labels_of(html::Scale(100).ticks), ElementsAre("0", "25", "50", "75", "100"));
  EXPECT_THAT(labels_of(html::Scale(0.29).ticks), ElementsAre("0", "0.1", "0.2", "0.3"));
  EXPECT_EQ(html::Scale(0).top, 1);
  EXPECT_THAT(labels_of(html::elapsed_ticks({at_hour(0), at_hour(2.2)})),
              ElementsAre("0", "30m", "1h", "1h30m", "2h"));
  for (double hours = 0.002; hours < 500'000; hours *= 1.7) {  // NOLINT(bugprone-float-loop-counter)
    const auto labels = labels_of(html::clock_ticks({at_hour(0.3), at_hour(0.3 + hours)}));
    EXPECT_TRUE(labels.size() >= 2 && labels.size() <= 10) << hours;
  }
}

}  // namespace
}  // namespace gpuq::test
