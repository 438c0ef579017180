#include "syntax/pasted_words.h"

#include <algorithm>

#include "os/error.h"
#include "syntax/pasted.h"

namespace gpuq {
namespace {

const Option* long_option_for(const Options& options, std::string_view prefix) {
  auto found = std::ranges::find(options, prefix, &Option::name);
  if (found == options.end()) {
    found =
        std::ranges::find_if(options, [&](const Option& option) { return option.name.starts_with(prefix); });
  }
  return found != options.end() ? &*found : nullptr;
}

std::string with_plain_dashes(const Options& options, std::string_view word) {
  const auto equals = std::min(word.find('='), word.size());
  const auto name = plain_punctuation(word.substr(0, equals));
  const auto value = word.substr(equals);
  if (name.starts_with("--")) return fmt::format("{}{}", name, value);

  const bool pasted = take_character(word).is_lookalike();
  // getopt would take -mem=4G for -m with the value "em=4G".
  if (!pasted && std::ranges::count(options, name.substr(1), &Option::name) > 0) {
    fail("'{0}' needs two dashes: -{0}{1}", name, value);
  }
  const bool is_long =
      name.size() > 2 && (!value.empty() || long_option_for(options, name.substr(1)) != nullptr);
  return pasted && is_long ? fmt::format("-{}{}", name, value) : fmt::format("-{}", word);
}

bool value_follows(const Options& options, std::string_view word) {
  if (word.starts_with("--")) {
    const Option* option = long_option_for(options, word.substr(2));
    return option != nullptr && option->needs_value();
  }
  for (std::size_t at = 1; at < word.size(); ++at) {
    const auto option = std::ranges::find(options, word[at], &Option::letter);
    if (option != options.end() && option->needs_value()) return at + 1 == word.size();
  }
  return false;
}

// A word with a plain blank in it was quoted properly, and so was a value with no option stuck to it.
bool is_meant_whole(std::string_view word) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return true;
  const auto plain = plain_punctuation(word);
  const bool holds_an_option = plain.starts_with('-') || plain.find(" -") != std::string::npos;
  return !holds_an_option && !take_character(word).is_lookalike();
}

}  // namespace

Character take_character(std::string_view& text) {
  Character character{text.substr(0, 1), text[0]};
  for (const std::size_t length : {2, 3}) {
    if (static_cast<unsigned char>(text[0]) < 0x80 || text.size() < length) break;
    const auto plain = plain_punctuation(text.substr(0, length));
    if (plain.size() <= 1) character = {text.substr(0, length), plain[0]};
  }
  text.remove_prefix(character.written.size());
  return character;
}

bool PastedWords::at_option() const {
  if (done()) return false;
  auto word = current_.empty() ? std::string_view(words_[next_]) : current_;
  while (!word.empty()) {
    const auto character = take_character(word);
    const bool padding = character.is_lookalike() && (character.is_blank() || character.meant == 0);
    if (!padding) return character.meant == '-' && !word.empty();
  }
  return false;
}

std::string PastedWords::take() {
  if (current_.empty()) {
    const auto& whole = words_[next_++];
    if (is_meant_whole(whole)) return whole;
    current_ = whole;
  }
  return take_pasted();
}

std::string PastedWords::take_pasted() {
  std::string word;
  char quote = 0;
  while (!current_.empty() || quote != 0) {
    if (current_.empty()) {
      if (done()) fail("the curly quotation mark before '{}' is never closed", word);
      current_ = words_[next_++];
      word += ' ';
      continue;
    }
    const auto character = take_character(current_);
    const bool opens = quote == 0 && character.is_quote() && (word.empty() || word.ends_with('='));
    const bool closes = quote != 0 && character.meant == quote;
    const bool separates = quote == 0 && character.is_blank();
    const bool is_syntax = opens || closes || separates || character.meant == 0;
    if (!character.is_lookalike() || !is_syntax) {
      word += character.written;
      continue;
    }
    repaired_ = true;
    if (opens || closes) quote = opens ? character.meant : '\0';
    if (separates && !word.empty()) break;
  }
  return word;
}

Words PastedWords::rest() const {
  Words rest(words_.begin() + static_cast<std::ptrdiff_t>(next_), words_.end());
  if (!current_.empty()) rest.emplace(rest.begin(), current_);
  return rest;
}

Words restore_options(const Options& options, const Words& words) {
  PastedWords pasted(words);
  Words restored;
  while (pasted.at_option()) {
    restored.push_back(with_plain_dashes(options, pasted.take()));
    if (restored.back() == "--") break;
    if (value_follows(options, restored.back()) && !pasted.done()) restored.push_back(pasted.take());
  }
  std::ranges::move(pasted.rest(), std::back_inserter(restored));
  return restored;
}

}  // namespace gpuq
