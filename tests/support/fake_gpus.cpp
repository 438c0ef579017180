#include "support/fake_gpus.h"

#include <fmt/core.h>

namespace gpuq::test {

FakeGpus::FakeGpus(Lab& lab, int count) : count_(count), file_(lab.home().parent_path() / "fake-nvml") {
  attach(lab);
  clear();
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
