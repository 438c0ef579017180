#include "schedule/card_match.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "syntax/text.h"

namespace gpuq {
namespace {

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

Words name_words(std::string_view name) {
  Words words(1);
  for (const char letter : lower_case(name)) {
    if (is_digit(letter) || (letter >= 'a' && letter <= 'z')) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool is_word_less_suffix(std::string_view text, std::string_view word) {
  return word.starts_with(text) && is_digit(text.back()) && !is_digit(word[text.size()]);
}

// Whether `text` is some neighbouring words, run together.
bool spells_part_of(std::string_view text, const Words& words) {
  for (auto first = words.begin(); first != words.end(); ++first) {
    auto rest = text;
    for (auto word = first; word != words.end(); ++word) {
      if (rest == *word || is_word_less_suffix(rest, *word)) return true;
      if (!rest.starts_with(*word)) break;
      rest.remove_prefix(word->size());
    }
  }
  return false;
}

}  // namespace

bool is_of_type(const Gpu& gpu, std::string_view type) {
  const auto wanted = name_words(type);
  if (wanted.empty()) return false;
  const auto words = name_words(gpu.model + " " + gpu.architecture);
  const auto is_there = [&](const std::string& text) { return spells_part_of(text, words); };
  return std::ranges::all_of(wanted, is_there) || is_there(fmt::to_string(fmt::join(wanted, "")));
}

std::string type_of(const Gpu& gpu) {
  const auto words = name_words(gpu.model.empty() ? gpu.architecture : gpu.model);
  const auto numbered =
      std::ranges::find_if(words, [](const auto& word) { return std::ranges::any_of(word, is_digit); });
  return numbered != words.end() ? *numbered : fmt::to_string(fmt::join(words, "_"));
}

Bytes nominal_memory(const Gpu& gpu) {
  const Bytes whole = round_up(gpu.memory.value_or(0), gibibyte);
  if (whole == 0) return 0;
  // Most cards come in sizes of 4 to 7 times a power of two, and ECC hides up to 8%: a 16 GB T4 reports 15.
  const Bytes usual = round_up(whole, static_cast<Bytes>(std::bit_floor<std::uint64_t>(whole)) / 4);
  return *gpu.memory >= usual / 100 * 92 ? usual : whole;
}

Bytes part_of_size(Bytes size, int card_parts) {
  return card_parts == 0 ? size : size / mebibyte * card_parts / parts_of_a_card * mebibyte;
}

Cards suitable_cards(const Machine& machine, const Request& request) {
  Cards cards;
  if (request.gpus == 0) return cards;
  for (const auto& gpu : machine.gpus) {
    if (request.cards && std::ranges::count(*request.cards, gpu.index) == 0) continue;
    if (!request.gpu_type.empty() && !is_of_type(gpu, request.gpu_type)) continue;
    // One part more, since a fraction was rounded down to whole ones: 0.33 of 100G is 33G.
    const int parts = request.card_parts == 0 ? 0 : request.card_parts + 1;
    if (part_of_size(nominal_memory(gpu), parts) >= request.gpu_memory.value_or(0))
      cards.push_back(gpu.index);
  }
  return cards;
}

}  // namespace gpuq
