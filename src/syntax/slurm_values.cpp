#include "syntax/slurm_values.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <csignal>

#include "os/signals.h"
#include "syntax/amounts.h"
#include "syntax/pasted.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

std::optional<std::int64_t> number_up_to(std::string_view text, std::int64_t most) {
  const auto number = to_integer(text);
  return number >= 0 && number <= most ? number : std::nullopt;
}

}  // namespace

std::optional<Seconds> read_slurm_time(std::string_view text) {
  constexpr std::int64_t longest = 100LL * 365 * 86400;
  const auto plain = lower_case(plain_punctuation(text));
  if (plain == "-1" || plain == "infinite" || plain == "unlimited") return Seconds(0);

  const auto dash = plain.find('-');
  const bool has_days = dash != std::string::npos;
  auto fields = split(std::string_view(plain).substr(has_days ? dash + 1 : 0), ':');
  if (plain.empty() || fields.size() > 3) return std::nullopt;
  if (!has_days && fields.size() < 3) fields.insert(fields.begin(), "0");
  fields.insert(fields.begin(), has_days ? std::string_view(plain).substr(0, dash) : "0");

  constexpr std::array<std::int64_t, 4> seconds_in{86400, 3600, 60, 1};
  std::int64_t total = 0;
  for (std::size_t at = 0; at < fields.size(); ++at) {
    const auto count = number_up_to(fields[at], longest / seconds_in.at(at));
    if (!count) return std::nullopt;
    total += *count * seconds_in.at(at);
  }
  return std::chrono::ceil<std::chrono::minutes>(Seconds(total));
}

std::optional<Bytes> read_slurm_size(std::string_view text) {
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  const auto unit = digits.size() < text.size() ? lower_case(text.substr(digits.size())) : "m";
  const auto power = std::string_view("kmgt").find(unit[0]);
  if (power == std::string_view::npos || (unit.size() > 1 && unit.substr(1) != "b")) return std::nullopt;
  const Bytes scale = Bytes{1024} << (10 * power);
  const auto count = number_up_to(digits, (Bytes{1} << 60) / scale);
  if (!count) return std::nullopt;
  return round_up(*count * scale, mebibyte);
}

std::optional<int> read_signal(std::string_view text) {
  const auto name = lower_case(text);
  for (int number = 1; number < NSIG; ++number) {
    const auto full = lower_case(os::signal_name(number));
    if (name == full || "sig" + name == full || to_integer(name) == number) return number;
  }
  return std::nullopt;
}

std::optional<SlurmGpus> read_slurm_gpus(std::string_view text) {
  const auto parts = split(text, ':');
  if (parts.empty() || parts.size() > 2 || parts[0].empty() || text.find(',') != std::string_view::npos) {
    return std::nullopt;
  }
  const bool names_a_type =
      std::ranges::any_of(text, [](unsigned char letter) { return std::isalpha(letter); });
  if (parts.size() == 1 && names_a_type) return SlurmGpus{1, std::string(text)};
  const auto count = number_up_to(parts.back(), max_count);
  if (!count) return std::nullopt;
  return SlurmGpus{static_cast<int>(*count), std::string(parts.size() == 2 ? parts[0] : "")};
}

std::optional<SlurmGpus> read_slurm_gres(std::string_view text) {
  if (text.starts_with("gres:") || text.starts_with("gres/")) text.remove_prefix(5);
  const auto name = lower_case(text);
  if (name == "none") return SlurmGpus{};
  if (name == "gpu") return SlurmGpus{1};
  return name.starts_with("gpu:") ? read_slurm_gpus(text.substr(4)) : std::nullopt;
}

}  // namespace gpuq
