#pragma once

#include <string>

#include "job/units.h"
#include "support/lab.h"

namespace gpuq::test {

// Makes a lab probe this machine's cores and a fake driver's cards: 24 GiB GeForce RTX 3090s ("ampere"), in
// P2P pairs 0-1, 2-3 and so on. A change shows in the probe's next answer.
//
// Cards are named by NVML index. Of four, the CUDA indices are 1, 2, 3, 0 and the minors are 2, 3, 0, 1.
// UUIDs differ from one FakeGpus to the next, so that parallel tests do not contend for leases.
class FakeGpus {
 public:
  explicit FakeGpus(Lab& lab, int count = 4);

  // Makes a second lab see the same cards.
  void attach(Lab& lab) const;

  std::string uuid(int card) const;
  int cuda_index(int card) const { return (card + 1) % count_; }  // While no card is lost.
  int minor(int card) const { return (card + 2) % count_; }

  void add_process(int card, int pid, Bytes memory = gibibyte);
  void lose(int card);
  void hang();
  void break_driver();  // As an upgrade does: the library and the kernel module differ.

  // Any line that fake_nvml.cpp lists.
  void add(const std::string& fact);

  // Undoes all of the above.
  void clear();

 private:
  int count_;
  Path file_;
  std::string facts_;
};

}  // namespace gpuq::test
