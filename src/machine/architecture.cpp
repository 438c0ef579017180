#include "machine/architecture.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "syntax/text.h"

namespace gpuq {
namespace {

struct Family {
  std::string_view architecture;
  std::string_view patterns;  // Each matches from the start of a word. '#' is a digit and '_' ends a word.
};

// The first match wins, so a name that was reused comes before its first use.
constexpr auto families = std::to_array<Family>({
    {"blackwell", "blackwell,gb###,gb10_,b#00_,rtx 505,rtx 506,rtx 507,rtx 508,rtx 509,rtx pro"},
    {"ada", "ada_,ad1##,l4_,l20_,l40,rtx 405,rtx 406,rtx 407,rtx 408,rtx 409"},
    {"hopper", "gh#00,h#00_,h20_"},
    {"ampere", "ga1##,a#00_,a#0_,a10g,a16_,a2_,rtx a###,rtx 30#0"},
    {"turing", "tu1##,t4_,t#00_,t1000,rtx 20#0,gtx 16#0,quadro rtx,titan rtx"},
    {"volta", "gv1##,v100,titan v_"},
    {"pascal", "pascal,gp1##,p100_,p4_,p40_,p#000,gtx 10#0,gt 1030,titan xp"},
    {"maxwell", "gm###,m4_,m#0_,m#000,gtx 9#0,gtx 750,gtx titan x_,quadro k620,quadro k1200,quadro k2200"},
    {"kepler", "gk###,k#0,k#000,gtx 7#0,gtx 6#0,gtx titan"},
    {"fermi", "gf1##,m20#0,c20##,gtx 5#0,gtx 4#0"},
});

bool fits_pattern(char letter, char wanted) {
  if (wanted == '#') return std::isdigit(static_cast<unsigned char>(letter)) != 0;
  return letter == (wanted == '_' ? ' ' : wanted);
}

}  // namespace

std::string architecture_of_capability(int major, int minor) {
  const int capability = major * 10 + minor;
  if (capability < 20 || major > 12) return "";
  if (major == 2) return "fermi";
  if (major == 3) return "kepler";
  if (major == 5) return "maxwell";
  if (major == 6) return "pascal";
  if (major == 7) return capability < 75 ? "volta" : "turing";
  if (major == 8) return capability < 89 ? "ampere" : "ada";
  return major == 9 ? "hopper" : "blackwell";
}

std::string architecture_of_model(std::string_view model) {
  auto words = " " + lower_case(model) + " ";
  std::ranges::replace_if(words, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  for (const auto& family : families) {
    for (const auto pattern : split(family.patterns, ',')) {
      if (!std::ranges::search(words, " " + std::string(pattern), fits_pattern).empty()) {
        return std::string(family.architecture);
      }
    }
  }
  return "";
}

}  // namespace gpuq
