#include "syntax/card_share.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "syntax/amounts.h"
#include "syntax/pasted.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

struct Quotient {
  std::int64_t above = 0;
  std::int64_t below = 1;
};

// Word processors turn 1/2 into one sign.
std::string with_plain_fractions(std::string_view text) {
  constexpr auto signs = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"½", " 1/2"}, {"⅓", " 1/3"}, {"⅔", " 2/3"},  {"¼", " 1/4"}, {"¾", " 3/4"},
       {"⅕", " 1/5"}, {"⅖", " 2/5"}, {"⅗", " 3/5"},  {"⅘", " 4/5"}, {"⅙", " 1/6"},
       {"⅚", " 5/6"}, {"⅐", " 1/7"}, {"⅛", " 1/8"},  {"⅜", " 3/8"}, {"⅝", " 5/8"},
       {"⅞", " 7/8"}, {"⅑", " 1/9"}, {"⅒", " 1/10"}, {"⁄", "/"},    {"∕", "/"}});
  auto plain = plain_punctuation(text);
  for (const auto& [sign, spelling] : signs) {
    if (const auto at = plain.find(sign); at != std::string::npos) plain.replace(at, sign.size(), spelling);
  }
  return plain;
}

std::optional<std::int64_t> unsigned_count(std::string_view text) {
  const auto count = to_integer(trim(text));
  return count >= 0 && count <= max_count && text.find('-') == std::string_view::npos ? count : std::nullopt;
}

std::optional<Quotient> read_decimal(std::string_view text) {
  constexpr std::size_t most_places = 6;
  const auto point = std::min(text.find('.'), text.size());
  const auto places = text.substr(std::min(point + 1, text.size()));
  const auto whole = point == 0 && !places.empty() ? 0 : unsigned_count(text.substr(0, point));
  if (!whole || places.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  Quotient value{*whole};
  for (const char digit : places.substr(0, most_places))
    value = {(value.above * 10) + (digit - '0'), value.below * 10};
  return value;
}

std::optional<Quotient> read_quotient(std::string_view text) {
  if (const auto slash = text.find('/'); slash != std::string_view::npos) {
    const auto above = unsigned_count(text.substr(0, slash));
    const auto below = unsigned_count(text.substr(slash + 1));
    return above && below > 0 ? std::optional(Quotient{*above, *below}) : std::nullopt;
  }
  if (!text.ends_with('%')) return read_decimal(text);
  auto value = read_decimal(trim(text.substr(0, text.size() - 1)));
  if (value) value->below *= 100;
  return value;
}

}  // namespace

GpuAmount parse_gpu_amount(std::string_view text) {
  const auto plain = with_plain_fractions(text);
  const auto value = read_quotient(trim(plain));
  if (!value) {
    fail("'{}' is not a whole number from 0 to {}, or a fraction of one GPU such as 1/3, 0.25 or 50%", text,
         max_count);
  }
  const auto [above, below] = *value;
  const auto whole = static_cast<int>(above / below);
  if (above % below == 0) return {whole};
  if (whole > 0) fail("'{}' is more than one GPU, and only one can be shared; ask for {}", text, whole + 1);
  const auto parts = static_cast<int>(above * parts_of_a_card / below);
  if (parts < least_card_parts) fail("'{}' is less than 1/{} of a GPU, the least share", text, most_sharers);
  return {1, parts};
}

std::string format_fraction(std::int64_t card_parts) {
  constexpr int plainest_denominator = 16;
  const auto whole = card_parts / parts_of_a_card;
  const auto rest = card_parts % parts_of_a_card;
  if (rest == 0) return fmt::to_string(whole);
  const auto unit = std::gcd(rest, std::int64_t{parts_of_a_card});
  if (parts_of_a_card / unit > plainest_denominator)
    return fmt::format("{:.{}g}", static_cast<double>(card_parts) / parts_of_a_card, whole > 0 ? 4 : 3);
  return fmt::format("{}{}/{}", whole > 0 ? fmt::format("{} ", whole) : "", rest / unit,
                     parts_of_a_card / unit);
}

std::string share_text(std::int64_t card_parts) {
  if (card_parts % parts_of_a_card == 0) return count_of(card_parts / parts_of_a_card, "GPU");
  return format_fraction(card_parts) + (card_parts < parts_of_a_card ? " of a GPU" : " GPUs");
}

std::string gpus_asked_text(const Request& request) {
  return request.card_parts > 0 ? share_text(request.card_parts) : count_of(request.gpus, "GPU");
}

std::string gpus_asked_figure(const Request& request) {
  return request.card_parts > 0 ? format_fraction(request.card_parts) : fmt::to_string(request.gpus);
}

std::optional<double> share_as_ratio(int card_parts) {
  return card_parts > 0 ? std::optional(static_cast<double>(card_parts) / parts_of_a_card) : std::nullopt;
}

int parts_in_shards(int shards, int shards_per_gpu) {
  return static_cast<int>(std::int64_t{parts_of_a_card} * std::min(shards, shards_per_gpu) / shards_per_gpu);
}

int shards_for_parts(int card_parts, int shards_per_gpu) {
  return static_cast<int>(divide_up(std::int64_t{card_parts} * shards_per_gpu, parts_of_a_card));
}

}  // namespace gpuq
