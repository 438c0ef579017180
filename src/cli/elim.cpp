// LSF's load daemon starts an elim, and reads "COUNT NAME VALUE..." from it for as long as it lives.

#include <fcntl.h>
#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "cli/card_watch.h"
#include "cli/site_tools.h"
#include "cli/usage.h"
#include "os/error.h"
#include "os/local_time.h"
#include "syntax/amounts.h"
#include "syntax/terminal.h"
#include "syntax/text.h"

namespace gpuq::cli {
namespace {

constexpr Usage elim_usage{
    .synopsis = "elim [OPTION...]",
    .about =
        "Tells an LSF or OpenLava load daemon how many of this host's cards are free, "
        "again and again. It needs\n"
        "no gpuq daemon. While the driver fails or hangs, it reports 0. See docs/lsf-site.md.",
    .examples = "elim --once\nelim --usable --log /share/logs",
};

// Shorter than the 15 s for which sites declare the resource.
constexpr Seconds usual_report_interval{10};
constexpr Seconds elim_patience{10};

struct ElimOptions {
  Words names{};
  Seconds interval = usual_report_interval;
  Path log_folder{};
  bool usable = false;
  bool once = false;
};

std::string parse_resource_name(const std::string& text) {
  if (!is_plain_name(text, "_")) fail("a resource's name may hold only letters, digits and '_'");
  return text;
}

ElimOptions read_elim_options(const Words& words) {
  ElimOptions wanted;
  const Options options{
      {"name", 'n', "NAME", "the resource to report; may be repeated (default: gpu)",
       [&](const std::string& text) { wanted.names.push_back(parse_resource_name(text)); }},
      flag("usable", 'u', "count the wrapper's cards too, as LSF subtracts its jobs' rusage", wanted.usable),
      {"log", 'l', "FOLDER", "append each card's utilisation to FOLDER/HOST.gpu.log",
       [&](const std::string& text) {
         if (text.empty()) fail("name a folder");
         wanted.log_folder = text;
       }},
      {"interval", 'i', "TIME", "between reports (default: 10s)",
       [&](const std::string& text) {
         wanted.interval = parse_duration(text);
         if (wanted.interval < Seconds(1)) fail("the least is 1s");
       }},
      flag("once", '1', "report once, and exit", wanted.once),
  };
  if (!parse_arguments(elim_usage, options, words).empty()) fail_usage(elim_usage, "elim takes no arguments");
  return wanted;
}

// Of those that the load daemon asks for, the ones that count cards. Empty if it asks only for others.
Words names_to_report(Words named, const LsfSettings& site) {
  const auto asked = os::variable("LSF_RESOURCES");
  if (!asked) return named.empty() ? Words{"gpu"} : named;
  if (named.empty()) {
    named = site.gpu_resources;
    named.insert(named.end(), {"gpu", "gpu4"});
  }
  Words names;
  for (const auto name : split(*asked, ' ')) {
    if (std::ranges::count(named, name) > 0) names.emplace_back(name);
  }
  return names;
}

// Some load daemons need the blank before the line's end.
std::string report_line(const std::vector<CardStanding>& cards, const ElimOptions& options) {
  const auto count = std::ranges::count_if(cards, [&](const CardStanding& card) {
    return card.obstacle.empty() || (options.usable && card.leased_by_launcher);
  });
  auto line = fmt::format("{} ", options.names.size());
  for (const auto& name : options.names) line += fmt::format("{} {} ", name, count);
  return line + '\n';
}

// Opened anew each time, so that the log can be rotated.
void log_utilisation(const std::vector<CardStanding>& cards, const Path& folder) {
  auto line = fmt::format("{:%m/%d/%y_%T},", os::local_time(current_time()));
  for (const auto& card : cards)
    line += (card.status.utilisation ? fmt::to_string(*card.status.utilisation) : "") + ',';
  const auto file = os::open_file(folder / (os::host_name() + ".gpu.log"),
                                  O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0644);
  os::write_all(file.get(), line + '\n');
}

// No trouble ends an elim, since LSF would be slow to start it again. Each is told once, when it begins.
class Trouble {
 public:
  template <typename Work>
  bool survive(Work work) {
    std::string now;
    try {
      work();
    } catch (const std::exception& error) {
      now = error.what();
      if (now != last_) tell("elim", "warning", now);
    }
    last_ = now;
    return now.empty();
  }

 private:
  std::string last_;
};

}  // namespace

int elim(const Words& words) {
  auto options = read_elim_options(words);
  CardWatch watch;
  options.names = names_to_report(options.names, watch.settings().lsf);
  if (options.names.empty()) {
    tell("elim", "error", "LSF_RESOURCES names no resource that counts GPUs here; give its name with --name");
    // IBM's LSF does not restart an elim that exits with this.
    return static_cast<int>(to_integer(os::variable("ELIM_ABORT_VALUE").value_or("")).value_or(1));
  }
  std::signal(SIGCHLD, SIG_IGN);  // Nothing else reaps the probes.
  Trouble with_cards;
  Trouble with_log;
  while (true) {
    const auto next = std::chrono::steady_clock::now() + options.interval;
    std::vector<CardStanding> cards;
    bool well = with_cards.survive([&] { cards = watch.look(elim_patience); });
    os::write_all(STDOUT_FILENO, report_line(cards, options));
    if (well && !options.log_folder.empty())
      well = with_log.survive([&] { log_utilisation(cards, options.log_folder); });
    if (options.once) return well ? 0 : 1;
    std::this_thread::sleep_until(next);
  }
}

}  // namespace gpuq::cli
