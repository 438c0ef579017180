#include "step/streams.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace gpuq::step {
namespace {

constexpr const char* own_output = "standard output";
constexpr const char* own_errors = "standard error";
constexpr std::size_t longest_line = 65536;

std::array<std::string, 2> destination_names(const Plan& plan, const TaskSetup& task) {
  const auto name = [&](const Path& file, const char* own) -> std::string {
    return file.empty() ? own : (plan.folder / file).lexically_normal().native();
  };
  return {name(task.output, own_output), name(task.errors, own_errors)};
}

bool is_open_as(int fd, const std::string& name) {
  struct stat opened{};
  struct stat named{};
  return fstat(fd, &opened) == 0 && stat(name.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

// Always in append mode, so that two streams or two steps with one file never write over each other.
os::Fd open_destination(const std::string& name, bool append) {
  if (name == own_output) return duplicate(STDOUT_FILENO);
  if (name == own_errors) return duplicate(STDERR_FILENO);
  // To open /dev/stdout afresh would erase what the job has written so far.
  for (const int own : {STDOUT_FILENO, STDERR_FILENO}) {
    if (is_open_as(own, name)) return duplicate(own);
  }
  return os::open_file(name, O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | (append ? 0 : O_TRUNC), 0666);
}

}  // namespace

Streams::Streams(const Plan& plan, const std::vector<TaskSetup>& tasks, const Voice& voice)
    : plan_(plan), tasks_(tasks), input_copies_(voice) {
  for (const auto& task : tasks) {
    const auto names = destination_names(plan, task);
    for (const auto& name : names) {
      if (!destinations_.contains(name))
        destinations_.emplace(name, Destination{open_destination(name, plan.append)});
    }
    ++destinations_.at(names[0]).writers;
    if (names[1] != names[0]) ++destinations_.at(names[1]).writers;
  }
}

std::array<os::Fd, 3> Streams::connect(int rank) {
  const auto [output, errors] = destination_names(plan_, tasks_.at(rank));
  std::array<os::Fd, 3> ends{connect_input(rank), connect_output(rank, output)};
  ends[2] = errors == output ? duplicate(ends[1].get()) : connect_output(rank, errors);
  return ends;
}

os::Fd Streams::connect_input(int rank) {
  if (const auto& file = tasks_.at(rank).input; !file.empty())
    return os::open_file(plan_.folder / file, O_RDONLY | O_NOCTTY);
  if (std::ranges::count(tasks_, Path(), &TaskSetup::input) == 1) return duplicate(STDIN_FILENO);
  return input_copies_.add(rank);
}

os::Fd Streams::connect_output(int rank, const std::string& name) {
  auto& destination = destinations_.at(name);
  const bool in_lines = destination.writers > 1 && !plan_.unbuffered;
  if (name == "/dev/null" || (!plan_.label && !in_lines)) return duplicate(destination.file.get());

  if (!destination.outlet) destination.outlet.emplace(std::move(destination.file));
  auto pipe = os::make_pipe();
  fcntl(pipe.read.get(), F_SETFL, O_NONBLOCK);
  const auto width = fmt::formatted_size("{}", plan_.tasks - 1);
  taps_.push_back(
      {std::move(pipe.read), &*destination.outlet, plan_.label ? fmt::format("{:{}}: ", rank, width) : ""});
  return std::move(pipe.write);
}

// False if there was nothing to read.
bool Streams::read_tap(Tap& tap) const {
  const auto text = read_available(tap.pipe.get());
  auto& held = tap.unfinished;
  held += text.value_or("");
  if (!text && plan_.label && (tap.mid_line || !held.empty())) held += '\n';

  auto ready = held.rfind('\n') + 1;
  if (!text || plan_.unbuffered || held.size() - ready > longest_line) ready = held.size();
  std::string lines;
  for (auto rest = std::string_view(held).substr(0, ready); !rest.empty();) {
    const auto line = rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1);
    if (!tap.mid_line) lines += tap.label;
    lines += line;
    tap.mid_line = !line.ends_with('\n');
    rest.remove_prefix(line.size());
  }
  held.erase(0, ready);
  tap.outlet->add(lines);
  if (!text) tap.pipe.close();
  return text && !text->empty();
}

void Streams::watch(os::Poller& poller) {
  input_copies_.watch(poller);
  for (auto& [name, destination] : destinations_) {
    if (destination.outlet) destination.outlet->watch(poller);
  }
  // When a reader has gone, its tasks get the SIGPIPE that they would have had from it.
  std::erase_if(taps_, [](const Tap& tap) { return !tap.pipe || !tap.outlet->is_open(); });
  for (auto& tap : taps_) {
    if (tap.outlet->wants_more()) poller.on_readable(tap.pipe.get(), [this, &tap] { read_tap(tap); });
  }
}

void Streams::drain() {
  input_copies_.close();
  for (auto& tap : taps_) {
    while (tap.pipe && read_tap(tap)) {
    }
  }
  taps_.clear();
}

bool Streams::all_written() const {
  return std::ranges::none_of(destinations_, [](const auto& entry) {
    return entry.second.outlet && entry.second.outlet->backlog() > 0;
  });
}

Words Streams::losses() const {
  Words losses;
  for (const auto& [name, destination] : destinations_) {
    if (destination.outlet && !destination.outlet->loss().empty())
      losses.push_back(fmt::format("output for {} was lost: {}", name, destination.outlet->loss()));
  }
  return losses;
}

}  // namespace gpuq::step
