#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "mps/control.h"
#include "support/expect.h"
#include "support/fake_gpus.h"
#include "support/queue_lab.h"
#include "syntax/amounts.h"

namespace gpuq::test {

// What the stand-in for MPS has done.
class MpsJournal {
 public:
  explicit MpsJournal(Path file) : file_(std::move(file)) {}

  std::string text() const { return os::try_read_file(file_).value_or(""); }

  // The words that follow `event`, for each time that it happened.
  std::vector<Words> all(std::string_view event) const {
    std::vector<Words> found;
    const auto whole = text();
    for (const auto line : split(whole, '\n')) {
      const auto words = split(line, ' ');
      if (!words.empty() && words[0] == event) found.emplace_back(words.begin() + 1, words.end());
    }
    return found;
  }

  [[nodiscard]] bool awaits(std::string_view event, std::size_t count) const {
    return eventually([&] { return all(event).size() >= count; });
  }

  pid_t pid(std::string_view event, std::size_t at = 0) const { return std::stoi(all(event).at(at).at(0)); }
  os::ProcessId process(std::string_view event, std::size_t at = 0) const {
    return os::find_process(pid(event, at)).value().id;
  }
  Path folder(std::size_t at = 0) const { return Path(all("daemon").at(at).at(1)).parent_path(); }

  // Another test's process may have the pid by now.
  bool lives(pid_t pid) const {
    return os::find_process(pid) && os::started_with_variable(pid, "FAKE_MPS_JOURNAL", file_.native());
  }

  // The daemons, servers and folders that are still there.
  Words remains() const {
    Words found;
    for (const char* kind : {"daemon", "server"}) {
      for (const auto& words : all(kind)) {
        if (lives(std::stoi(words.at(0)))) found.push_back(fmt::format("{} {}", kind, words[0]));
        if (words.size() > 1 && exists(Path(words[1]).parent_path())) found.push_back(words[1]);
      }
    }
    return found;
  }

  void expect_orderly_end() const {
    EXPECT_THAT(text(), testing::EndsWith("quit with 0 clients\nexit\n"));
    EXPECT_THAT(remains(), IsEmpty());
  }

 private:
  Path file_;
};

// A fake driver, the stand-in for MPS, and `cuda-witness`, which prints the UUIDs that it computed on.
class MpsLab : public QueueLab {
 public:
  explicit MpsLab(int cards = 4) : gpus(*this, cards) {
    environment["PATH"].insert(
        0, fmt::format("{}:{}:", source_path("tests/mps/stand_in").native(), build_path("").native()));
    environment["FAKE_MPS_JOURNAL"] = folder / "journal";
    configure("fences = []");  // Root's would renumber the cards.
  }

  // Leaves the queue only this card.
  void leave_only(int card, int of) {
    for (int other = 0; other < of; ++other) {
      if (other != card) gpus.add_process(other, 1);
    }
  }

  void set_exclusive(int card) { gpus.add(fmt::format("mode {} 3", card)); }

  void write_list(int count, const std::string& command) const {
    std::string list;
    for (int line = 0; line < count; ++line) list += command + '\n';
    folder.write("list", list);
  }

  // In a plain shell that has been given card 1, which CUDA calls 2.
  Run farm(const std::string& options) const {
    return shell("CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=2 gpuq farm " + options + " list");
  }

  FakeGpus gpus;
  MpsJournal journal{folder / "journal"};
};

}  // namespace gpuq::test
