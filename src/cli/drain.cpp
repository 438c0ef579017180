// drain and resume.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "backend/backend.h"
#include "cli/commands.h"
#include "cli/usage.h"
#include "syntax/amounts.h"
#include "syntax/pasted.h"
#include "syntax/sharing_text.h"

namespace gpuq::cli {
namespace {

std::vector<int> cards_in(const Usage& usage, const std::string& word, const Machine& machine) {
  const auto plain = plain_punctuation(word);
  const auto has_uuid = [&](const Gpu& gpu) { return lower_case(gpu.uuid) == lower_case(plain); };
  if (const auto gpu = std::ranges::find_if(machine.gpus, has_uuid); gpu != machine.gpus.end())
    return {gpu->index};
  if (plain.empty() || plain.find_first_not_of("0123456789,-") != std::string::npos)
    fail_usage(usage,
               fmt::format("'{}' is neither a card's number nor its UUID; `gpuq gpus` lists them", word));
  auto cards = parse_ranges(plain);
  if (cards.back() >= std::ssize(machine.gpus))
    fail("there is no GPU {}: this machine has {}", cards.back(), count_of(machine.gpus.size(), "GPU"));
  return cards;
}

std::set<int> cards_named(const Usage& usage, const Words& operands, const Machine& machine) {
  std::set<int> cards;
  for (const auto& word : operands) {
    for (const int card : cards_in(usage, word, machine)) cards.insert(card);
  }
  return cards;
}

Words uuids_of(const std::set<int>& cards, const Machine& machine) {
  Words uuids;
  for (const int card : cards) uuids.push_back(machine.gpus.at(card).uuid);
  return uuids;
}

void tell_drains(const MachineUse& use) {
  if (use.drain) fmt::print("The machine is {}\n", printable(drain_text(*use.drain)));
  for (const auto& gpu : use.snapshot.machine.gpus) {
    if (const auto& drain = use.gpus.at(gpu.index).drain)
      fmt::print("GPU {} is {}\n", gpu.index, printable(drain_text(*drain)));
  }
}

}  // namespace

int drain(const Words& words) {
  constexpr Usage usage{
      .synopsis = "drain [OPTION...] [GPU...]",
      .about =
          "Lets no new job start on these cards, or with none named, on the machine. Running jobs carry on,\n"
          "and jobs can still be submitted. It lasts, through restarts too, until `gpuq resume`.",
      .examples = "gpuq drain 2 --reason 'noisy fan'\ngpuq drain --reason 'driver upgrade'",
  };
  std::string reason;
  const auto operands = parse_arguments(
      usage,
      {{"reason", 'r', "TEXT", "why, for others to see", [&](const std::string& text) { reason = text; }}},
      words);
  const auto backend = open_backend();
  const auto machine = backend->machine().snapshot.machine;
  const auto cards = cards_named(usage, operands, machine);
  backend->drain({uuids_of(cards, machine), reason});

  tell_drains(backend->machine());
  const auto is_drained = [&](int card) { return cards.contains(card); };
  Words running;
  for (const auto& job : backend->jobs({.without_waiting = true})) {
    if (job.state == JobState::Running &&
        (cards.empty() || std::ranges::any_of(job.allocation->gpus, is_drained)))
      running.push_back(label_of(job));
  }
  if (!running.empty())
    fmt::print("`gpuq wait {}` returns when what runs there has ended.\n", shell_join(running));
  return 0;
}

int resume(const Words& words) {
  constexpr Usage usage{
      .synopsis = "resume [GPU...]",
      .about =
          "Undoes `gpuq drain` for these cards, or with none named, for the machine. "
          "A card that was drained\n"
          "by itself stays so until it is named.",
      .examples = "gpuq resume 2\ngpuq resume",
  };
  const auto operands = parse_arguments(usage, {}, words);
  const auto backend = open_backend();
  const auto before = backend->machine();
  const auto cards = cards_named(usage, operands, before.snapshot.machine);
  backend->drain({uuids_of(cards, before.snapshot.machine), std::nullopt});

  if (cards.empty())
    fmt::print("The machine {}.\n", before.drain ? "is no longer drained" : "was not drained");
  for (const int card : cards)
    fmt::print("GPU {} {}.\n", card, before.gpus.at(card).drain ? "is no longer drained" : "was not drained");
  tell_drains(backend->machine());
  return 0;
}

}  // namespace gpuq::cli
