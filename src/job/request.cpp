#include "job/request.h"

#include "job/names.h"

namespace gpuq {
namespace {

constexpr Names<Links, 3> links_names{"best", "p2p", "any"};

}  // namespace

std::string_view name_of(Links links) {
  return links_names.of(links);
}

std::optional<Links> links_named(std::string_view name) {
  return links_names.find(name);
}

}  // namespace gpuq
