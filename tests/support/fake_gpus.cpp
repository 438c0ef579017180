#include "support/fake_gpus.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#undef minor  // That header's macro would replace FakeGpus::minor.

namespace gpuq::test {

FakeGpus::FakeGpus(Lab& lab, int count) : count_(count), file_(lab.home().parent_path() / "fake-nvml") {
  attach(lab);
  clear();
  // Only root can make the device files, and only root can put up the fence that they are for.
  const auto make_node = [&](const std::string& name, int number) {
    const auto node = fmt::format("{}.nvidia{}", file_.native(), name);
    if (mknod(node.c_str(), S_IFCHR, makedev(195, number)) == 0) chmod(node.c_str(), 0666);
  };
  make_node("ctl", 255);
  for (int card = 0; card < count; ++card) make_node(std::to_string(minor(card)), minor(card));
}

void FakeGpus::attach(Lab& lab) const {
  lab.environment.erase("GPUQ_MACHINE");
  lab.environment["LD_LIBRARY_PATH"] = build_path("tests/fake_nvml");
  lab.environment["FAKE_NVML"] = file_;
}

std::string FakeGpus::uuid(int card) const {
  return fmt::format("GPU-{:08x}-fa4e-fa4e-fa4e-{:012x}", card, hash_value(file_) >> 16);
}

void FakeGpus::add_process(int card, int pid, Bytes memory) {
  add(fmt::format("compute {} {} {}", card, pid, memory));
}

void FakeGpus::lose(int card) {
  add(fmt::format("error {} 15", card));
}

void FakeGpus::hang() {
  add("hang");
}

void FakeGpus::break_driver() {
  add("driver 18");
}

void FakeGpus::add(const std::string& fact) {
  facts_ += fact + '\n';
  os::replace_file(file_, facts_);
}

void FakeGpus::clear() {
  facts_.clear();
  for (int card = 0; card < count_; ++card) {
    facts_ += fmt::format("card {} {} {} {}\np2p {} {}\n", card, uuid(card), minor(card),
                          16 + cuda_index(card), card, card ^ 1);
  }
  os::replace_file(file_, facts_);
}

}  // namespace gpuq::test
