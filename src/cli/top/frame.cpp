#include "cli/top/frame.h"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <tuple>

#include "backend/ownership.h"
#include "cli/segment_output.h"
#include "report/figures.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/table.h"
#include "syntax/text.h"

namespace gpuq::cli {
namespace {

constexpr auto left = Column::Align::Left;
constexpr auto right = Column::Align::Right;

struct Section {
  std::string_view contents;  // "and 3 more waiting"
  std::vector<Column> columns;
  std::vector<Row> rows{};
  std::size_t room = 0;  // For rows.
};

template <typename Value, typename Format>
std::string or_dash(const std::optional<Value>& value, Format format) {
  return value ? format(*value) : "-";
}

std::string with_unit(std::optional<double> value, std::string_view unit) {
  return value ? fmt::format("{:.0f}{}", *value, unit) : "-";
}

std::size_t name_width(const Canvas& canvas) {
  return std::clamp<std::size_t>(canvas.columns / 5, 8, 48);
}

std::size_t task_count(const JobRecord& job) {
  return job.array ? job.array->tasks.size() : 1;
}

Row title_line(const Scene& scene) {
  std::size_t running = 0;
  std::size_t waiting = 0;
  for (const auto& job : scene.jobs) (job.state == JobState::Running ? running : waiting) += task_count(job);
  const auto& cards = scene.use.gpus;
  const auto taken = std::ranges::count_if(cards, [](const GpuUse& card) { return card.job.has_value(); });
  const std::string_view noun = scene.use.snapshot.machine.simulated() ? "simulated GPU" : "GPU";
  const auto clock = format_time(scene.now);
  return {{clock.substr(clock.find(' ') + 1), Colour::Bold},
          fmt::format(
              "  {}, {} running, {} waiting",
              cards.empty() ? "no GPU" : fmt::format("{} of {} taken", taken, count_of(cards.size(), noun)),
              running, waiting),
          {scene.use.drain ? "  drained" : "", Colour::Red},
          {"  " + scene.host, Colour::Dim}};
}

std::string sharers_text(const Scene& scene, const GpuUse& use) {
  Words labels;
  for (const auto& sharer : use.sharers) {
    const auto job = std::ranges::find(scene.jobs, sharer.job, &JobRecord::id);
    labels.push_back(job == scene.jobs.end() ? fmt::to_string(sharer.job) : label_of(*job));
  }
  return fmt::format("shared by {}", fmt::join(labels, ","));
}

// Empty if its jobs are not all one user's.
std::string user_of(const Scene& scene, const GpuUse& use, const JobRecord& first) {
  const auto is_anothers = [&](const JobRecord& job) {
    return job.user != first.user && std::ranges::count(use.sharers, job.id, &CardSharer::job) > 0;
  };
  return std::ranges::any_of(scene.jobs, is_anothers) ? "" : first.user;
}

Row card_row(const Scene& scene, const Gpu& gpu, const std::string& trail) {
  const auto& use = scene.use.gpus.at(gpu.index);
  const auto& status = scene.use.snapshot.status.at(gpu.index);
  const auto job = std::ranges::find(scene.jobs, use.job, &JobRecord::id);
  const bool is_listed = job != scene.jobs.end();
  Cell holder = use.obstacle.empty() ? Cell("free", Colour::Green) : Cell(use.obstacle, Colour::Red);
  if (use.job) holder = use.job == JobId{} ? "allocated" : fmt::to_string(*use.job);
  if (is_listed) holder = label_of(*job) + ' ' + job->spec.name;
  if (use.sharers.size() > 1) holder = sharers_text(scene, use);
  if (use.job && use.drain) holder = {"draining: " + holder.text, Colour::Red};
  return {
      card_name(gpu.uuid, gpu.index),
      gpu.model.empty() ? "-" : gpu.model,
      with_unit(status.utilisation, "%"),
      {trail, Colour::Green},
      status.memory_used ? format_size(*status.memory_used) + '/' + or_dash(gpu.memory, format_size) : "-",
      with_unit(status.temperature, "C"),
      with_unit(status.power, "W"),
      is_listed ? user_of(scene, use, *job) : "",
      holder};
}

Section card_section(const Scene& scene, const Canvas& canvas) {
  const int trail_width = canvas.columns >= 120 ? 30 : 15;
  Section section{"cards",
                  {{"GPU", 9},
                   {"MODEL", 1, left, 24},
                   {"LOAD", 7, right},
                   {fmt::format("LAST {} MIN", LoadTrail::span.count()), 5},
                   {"MEMORY", 4, right},
                   {"TEMP", 3, right},
                   {"POWER", 2, right},
                   {"USER", 6, left, 12},
                   {"JOB", 8, left, name_width(canvas) * 3 / 2}}};
  for (const auto& gpu : scene.use.snapshot.machine.gpus) {
    const auto loads = scene.loads.find(gpu.uuid);
    auto trail = loads == scene.loads.end() ? "" : loads->second.draw(scene.now, trail_width, canvas.unicode);
    section.rows.push_back(card_row(scene, gpu, trim(trail).empty() ? "" : trail));
  }
  return section;
}

std::string progress_bar(std::optional<double> progress, bool unicode) {
  constexpr int cells = 10;
  std::string bar;
  for (int at = 1; progress && at <= cells; ++at) {
    const bool is_done = at <= *progress * cells;
    bar += std::array{".", "#", "░", "█"}.at((unicode ? 2 : 0) + (is_done ? 1 : 0));
  }
  return bar;
}

Cell running_note(const JobRecord& job, const JobSummary& summary, bool is_late, Time now) {
  if (job.cancel_requested) return {"being cancelled", Colour::Dim};
  if (is_suspended(job)) return {"suspended", Colour::Yellow};
  if (const auto since = idle_since(summary))
    return {"GPU idle " + format_duration(now - *since), Colour::Red};
  return is_late ? Cell{"will time out", Colour::Red} : Cell{segment_text(job), Colour::Dim};
}

Row running_row(const JobRecord& job, Time now, bool unicode) {
  const auto summary = report::overall_summary(job, now).value_or(JobSummary{});
  const auto ran = time_run(job, now);
  std::optional<Milliseconds> needed;
  std::optional<Milliseconds> allowed;
  if (summary.expected_finish && !is_suspended(job)) needed = *summary.expected_finish - now;
  if (job.spec.time_limit) allowed = *job.spec.time_limit - ran;
  const bool is_late = allowed && needed > allowed && !job.spec.continuation;
  const auto& gpus = job.allocation->gpus;
  const int parts = job.allocation->card_parts;
  const auto share = parts > 0 ? fmt::format(" ({})", format_fraction(parts)) : "";
  return {
      label_of(job),
      job.spec.name,
      job.user,
      gpus.empty() ? "-" : (is_on_cluster(job) ? job.host + ':' : "") + format_ranges(gpus) + share,
      or_dash(
          summary.busy_cores,
          [&](double busy) { return fmt::format("{:.1f}/{}", busy, job.allocation->allowed_cpus.size()); }),
      {or_dash(summary.ns_per_day, report::format_figure), summary.ns_per_day ? Colour::Bold : Colour::Plain},
      or_dash(summary.progress, report::format_share),
      {progress_bar(summary.progress, unicode), Colour::Green},
      format_duration(report::overall_time(job, now).value_or(ran)),
      {or_dash(needed, format_duration), is_late ? Colour::Red : Colour::Plain},
      or_dash(allowed, format_duration),
      running_note(job, summary, is_late, now)};
}

Section running_section(const Scene& scene, const Canvas& canvas) {
  Section section{"running",
                  {{"RUNNING", 12},
                   {"NAME", 11, left, name_width(canvas)},
                   {"USER", 4, left, 12},
                   {"GPUS", 6, left, 12},
                   {"CPUS", 2, right},
                   {"NS/DAY", 10, right},
                   {"DONE", 7, right},
                   {"", 1},
                   {"RAN", 3, right},
                   {"LEFT", 8, right},
                   {"LIMIT IN", 5, right},
                   {"NOTE", 9}}};
  for (const auto& job : scene.jobs) {
    if (job.state == JobState::Running) section.rows.push_back(running_row(job, scene.now, canvas.unicode));
  }
  return section;
}

// Those without a rank, which are held, come last.
std::vector<std::reference_wrapper<const JobRecord>> waiting_by_rank(const Scene& scene) {
  std::vector<std::reference_wrapper<const JobRecord>> waiting;
  for (const auto& job : scene.jobs) {
    if (job.state != JobState::Running) waiting.emplace_back(job);
  }
  std::ranges::sort(waiting, {}, [](const JobRecord& job) {
    const auto rank = job.wait_reason ? job.wait_reason->rank : std::nullopt;
    return std::tuple(!rank, rank ? -rank->points() : 0.0, job.id);
  });
  return waiting;
}

Section waiting_section(const Scene& scene, const Canvas& canvas) {
  Section section{"waiting",
                  {{"WAITING", 6, left, 20},
                   {"NAME", 5, left, name_width(canvas)},
                   {"USER", 2, left, 12},
                   {"GPUS", 3, right},
                   {"WAITED", 1, right},
                   {"REASON", 4, left, 2 * name_width(canvas)}}};
  for (const JobRecord& job : waiting_by_rank(scene)) {
    section.rows.push_back({label_of(job),
                            job.spec.name,
                            job.user,
                            gpus_asked_figure(job.spec.request),
                            format_duration(scene.now - job.submitted),
                            {job.wait_reason ? job.wait_reason->summary : "-", Colour::Yellow}});
  }
  return section;
}

// Each section gets two rows, the first then all that it wants, and the others take turns at the rest.
void share_rows(std::vector<Section>& sections, std::size_t rows) {
  const auto give = [&](Section& section, std::size_t most) {
    const auto given = std::min({most, rows, section.rows.size() - section.room});
    section.room += given;
    rows -= given;
    return given;
  };
  for (auto& section : sections) give(section, 2);
  if (!sections.empty()) give(sections.front(), rows);
  for (std::size_t given = 1; given > 0;) {
    given = 0;
    for (auto& section : sections) given += give(section, 1);
  }
}

}  // namespace

std::vector<Row> draw_frame(const Scene& scene, const Canvas& canvas) {
  std::vector sections{card_section(scene, canvas), running_section(scene, canvas),
                       waiting_section(scene, canvas)};
  std::erase_if(sections, [](const Section& section) { return section.rows.empty(); });
  const auto fixed_rows = 1 + 2 * sections.size();
  share_rows(sections, canvas.rows - std::min(canvas.rows, fixed_rows));

  std::vector<Row> lines{fit_line(title_line(scene), canvas)};
  for (auto& [contents, columns, rows, room] : sections) {
    if (room == 0) continue;
    const auto hidden = rows.size() > room ? rows.size() - room + 1 : 0;
    rows.resize(rows.size() - hidden);
    lines.emplace_back();
    if (!rows.empty())
      std::ranges::move(fit_table(columns, std::move(rows), canvas), std::back_inserter(lines));
    if (hidden > 0)
      lines.push_back(fit_line({{fmt::format("and {} more {}", hidden, contents), Colour::Dim}}, canvas));
  }
  return lines;
}

}  // namespace gpuq::cli
