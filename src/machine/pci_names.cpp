#include "machine/pci_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "machine/listing.h"

namespace gpuq {
namespace {

// As in GK110GL, TU102 or AD102. NVIDIA's mainboard chips are named otherwise.
bool is_gpu_chip(std::string_view word) {
  const auto chip = lower_case(word);
  const auto family = chip.substr(0, chip.find_first_of("0123456789"));
  return family != chip &&
         (family == "tu" || family == "ad" || (family.starts_with('g') && family.size() <= 2));
}

}  // namespace

bool names_nvidia_gpu(std::string_view name) {
  const auto lower = lower_case(name);
  const auto mentions = [&](std::string_view word) { return lower.find(word) != std::string::npos; };
  if (!lower.starts_with("nvidia")) return false;
  for (const auto* other : {"nvswitch", "1ac2", "1af1", "22a3"}) {
    if (mentions(other)) return false;
  }
  const auto words = words_in(lower);
  return (words.size() > 2 && words[2] == "device") || std::ranges::any_of(words, is_gpu_chip);
}

std::string model_in_pci_name(std::string_view name) {
  const auto open = name.find('[');
  const auto close = name.find(']', open);
  if (close != std::string_view::npos) {
    const auto product = name.substr(open + 1, close - open - 1);
    // `lspci -nn` puts the ids in brackets too.
    if (!product.starts_with("10de:")) return fmt::to_string(fmt::join(words_in(product), " "));
  }
  const auto words = words_in(name);
  const auto chip = std::ranges::find_if(words, is_gpu_chip);
  return chip == words.end() ? "" : *chip;
}

}  // namespace gpuq
