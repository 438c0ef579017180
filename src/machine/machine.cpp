#include "machine/machine.h"

#include "job/names.h"

namespace gpuq {

std::string_view name_of(LinkClass link) {
  constexpr Names<LinkClass, 4> names{"NVLink", "P2P", "same socket", "far"};
  return names.of(link);
}

LinkClass class_of(const Link& link) {
  if (link.nvlinks > 0) return LinkClass::NvLink;
  if (link.p2p) return LinkClass::P2p;
  return link.same_socket ? LinkClass::SameSocket : LinkClass::Far;
}

}  // namespace gpuq
