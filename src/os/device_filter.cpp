#include "os/device_filter.h"

#include <fcntl.h>
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "os/error.h"

namespace gpuq::os {
namespace {

// The kernel passes a bpf_cgroup_dev_ctx in register 1, and takes the verdict from register 0.
class DeviceProgram {
 public:
  void load(std::size_t member) {
    add(BPF_LDX | BPF_MEM | BPF_W, BPF_REG_2, 0);
    code_.back().src_reg = BPF_REG_1;
    code_.back().off = static_cast<std::int16_t>(member);
  }

  void keep_bits(int mask) { add(BPF_ALU | BPF_AND | BPF_K, BPF_REG_2, mask); }
  void allow_unless(int value) { answer_unless(BPF_JEQ, value, true); }
  void refuse_if(int value) { answer_unless(BPF_JNE, value, false); }

  void answer(bool allow) {
    add(BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, allow ? 1 : 0);
    add(BPF_JMP | BPF_EXIT, BPF_REG_0, 0);
  }

  const std::vector<bpf_insn>& code() const { return code_; }

 private:
  void answer_unless(int comparison, int value, bool allow) {
    add(BPF_JMP | comparison | BPF_K, BPF_REG_2, value);
    code_.back().off = 2;  // Over the answer.
    answer(allow);
  }

  void add(int operation, std::uint8_t target, int value) {
    auto& instruction = code_.emplace_back();
    instruction.code = static_cast<std::uint8_t>(operation);
    instruction.dst_reg = target;
    instruction.imm = value;
  }

  std::vector<bpf_insn> code_;
};

DeviceProgram program_refusing(int major, const std::vector<int>& minors) {
  DeviceProgram program;
  program.load(offsetof(bpf_cgroup_dev_ctx, access_type));
  program.keep_bits(0xFFFF);  // The kind of device. The upper half is the kind of access.
  program.allow_unless(BPF_DEVCG_DEV_CHAR);
  program.load(offsetof(bpf_cgroup_dev_ctx, major));
  program.allow_unless(major);
  program.load(offsetof(bpf_cgroup_dev_ctx, minor));
  for (const int minor : minors) program.refuse_if(minor);
  program.answer(true);
  return program;
}

}  // namespace

void attach_device_filter(const Path& group, int major, const std::vector<int>& minors) {
  const auto program = program_refusing(major, minors);
  bpf_attr call;
  std::memset(&call, 0, sizeof call);  // The kernel checks the bytes that a command does not use.
  call.prog_type = BPF_PROG_TYPE_CGROUP_DEVICE;
  call.insns = reinterpret_cast<std::uintptr_t>(program.code().data());
  call.insn_cnt = program.code().size();
  call.license = reinterpret_cast<std::uintptr_t>("");
  const Fd loaded(static_cast<int>(syscall(SYS_bpf, BPF_PROG_LOAD, &call, sizeof call)));
  if (!loaded) fail_errno("cannot load a BPF device filter");

  const auto folder = open_file(group, O_RDONLY | O_DIRECTORY);
  std::memset(&call, 0, sizeof call);
  call.target_fd = folder.get();
  call.attach_bpf_fd = loaded.get();
  call.attach_type = BPF_CGROUP_DEVICE;
  call.attach_flags = BPF_F_ALLOW_MULTI;
  if (syscall(SYS_bpf, BPF_PROG_ATTACH, &call, sizeof call) != 0)
    fail_errno("cannot attach a BPF device filter to {}", group.native());
}

}  // namespace gpuq::os
