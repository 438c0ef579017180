#include "machine/lspci_tree.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

namespace gpuq {
namespace {

constexpr unsigned last_pci_bus = 0xff;

// Each of these takes something from the front of `text`, or else leaves it as it was.

bool take_letter(std::string_view& text, char letter) {
  if (!text.starts_with(letter)) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view take_any_of(std::string_view& text, std::string_view letters) {
  const auto taken = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

bool take_hex(std::string_view& text, unsigned& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, 16);
  if (error != std::errc()) return false;
  text = {end, text.end()};
  return true;
}

struct Slot {
  unsigned device = 0;
  unsigned function = 0;
};

// "1c.7"
std::optional<Slot> take_slot(std::string_view& text) {
  auto rest = text;
  Slot slot;
  const bool fits = take_hex(rest, slot.device) && take_letter(rest, '.') && take_hex(rest, slot.function);
  if (!fits || text.size() - rest.size() != 4) return std::nullopt;
  text = rest;
  return slot;
}

struct Buses {
  std::optional<unsigned> domain{};
  unsigned first = 0;
  unsigned last = 0;

  bool hold(unsigned bus) const { return first <= bus && bus <= last; }
};

// "[0000:80]", "[82]" or "[d8-e7]"
std::optional<Buses> take_buses(std::string_view& text) {
  auto rest = text;
  Buses buses;
  if (!take_letter(rest, '[') || !take_hex(rest, buses.first)) return std::nullopt;
  if (take_letter(rest, ':')) {
    buses.domain = buses.first;
    if (!take_hex(rest, buses.first)) return std::nullopt;
  }
  buses.last = buses.first;
  if (take_letter(rest, '-') && !take_hex(rest, buses.last)) return std::nullopt;
  if (!take_letter(rest, ']') || buses.last > last_pci_bus) return std::nullopt;
  text = rest;
  return buses;
}

constexpr std::string_view indentation = "| \t";
constexpr std::string_view branch_marks = "-+\\";

class TreeWalk {
 public:
  // Gives the device that the line ends in, if it ends in one.
  std::optional<PciDevice> follow(std::string_view text) {
    take_any_of(text, indentation);
    // Only the first device on a bus shares a line with the bridge to it.
    std::optional<Buses> above;
    while (true) {
      const auto marks = take_any_of(text, branch_marks);
      if (const auto root = take_buses(text)) {
        above = start_root(*root);
        continue;
      }
      const auto slot = take_slot(text);
      if (!slot) return std::nullopt;
      take_letter(text, '-');
      const auto below = take_buses(text);
      const auto bus = above ? enter(*above, marks) : resume(marks, below);
      if (!below) return device_at(bus, *slot, trim(text));
      above = below;
      if (bridges_.size() <= last_pci_bus) bridges_.push_back(*below);
    }
  }

 private:
  Buses start_root(Buses root) {
    root.last = last_pci_bus;
    root_ = root;
    ++roots_seen_;
    bridges_.clear();
    unfinished_.clear();
    return root;
  }

  // "-+-" promises more devices on this bus.
  unsigned enter(const Buses& buses, std::string_view marks) {
    if (marks.find('+') != std::string_view::npos) unfinished_.push_back(buses);
    return buses.first;
  }

  // "\-" marks the last device on its bus. Where that line was cut out, a bridge's own range tells.
  unsigned resume(std::string_view marks, const std::optional<Buses>& below) {
    while (below && !unfinished_.empty() && !unfinished_.back().hold(below->first)) unfinished_.pop_back();
    if (unfinished_.empty()) return root_ ? root_->first : 0;
    const auto bus = unfinished_.back().first;
    if (marks.starts_with('\\')) unfinished_.pop_back();
    return bus;
  }

  PciDevice device_at(unsigned bus, Slot slot, std::string_view name) const {
    PciDevice device{.name = std::string(name)};
    device.bus_id = format_bus_id(root_ ? root_->domain.value_or(0) : 0, bus, slot.device, slot.function);
    if (!root_ || !root_->hold(bus)) return device;
    device.route.push_back(roots_seen_);
    for (const auto& bridge : bridges_) {
      if (bridge.hold(bus)) device.route.push_back(bridge.first);
    }
    return device;
  }

  std::optional<Buses> root_;
  std::size_t roots_seen_ = 0;
  std::vector<Buses> bridges_;     // All those seen under this root, each after the ones above it.
  std::vector<Buses> unfinished_;  // Buses with devices still to come, innermost last.
};

// Mail wraps long names. A shell's prompt after the last line is not part of one.
bool is_rest_of_name(std::string_view name, std::string_view line) {
  return !line.empty() && !name.ends_with(']') && line.find_first_of("$@") == std::string_view::npos;
}

}  // namespace

bool is_lspci_branch(std::string_view line) {
  take_any_of(line, indentation);
  if (take_any_of(line, branch_marks).empty()) return false;
  const auto root = take_buses(line);
  return root ? root->domain.has_value() : take_slot(line).has_value();
}

std::vector<PciDevice> lspci_devices(const Listing& listing) {
  std::vector<PciDevice> devices;
  TreeWalk walk;
  bool name_may_go_on = false;
  for (std::size_t line = 0; line < listing.lines.size(); ++line) {
    const auto& text = listing.lines[line];
    if (is_lspci_branch(text)) {
      auto device = walk.follow(text);
      name_may_go_on = device.has_value();
      if (device) devices.emplace_back(std::move(*device)).line = line;
    } else if (std::exchange(name_may_go_on, false) && is_rest_of_name(devices.back().name, text)) {
      auto& name = devices.back().name;
      name += (name.empty() ? "" : " ") + text;
    }
  }
  return devices;
}

}  // namespace gpuq
