#pragma once

#include <string>
#include <type_traits>

#include "machine/nvml_api.h"
#include "os/file.h"

namespace gpuq::nvml {

// libnvidia-ml.so.1, loaded for the rest of the process's life.
class Library {
 public:
  // Fails, with the cause and the fix, if it is not installed.
  Library();

  // Any function may be missing from an older driver.
  template <typename... Parameters>
  Result call(Function<Parameters...> function, std::type_identity_t<Parameters>... arguments) const {
    auto* address = reinterpret_cast<Result (*)(Parameters...)>(find(function.symbol));
    return address != nullptr ? address(arguments...) : function_not_found;
  }

  std::string meaning_of(Result result) const;

  // Whether a new process would load another file than this one did, as after an upgrade.
  bool replaced() const;

 private:
  void* find(const char* symbol) const;

  void* handle_;
  Path file_;
  ino_t inode_ = 0;
};

}  // namespace gpuq::nvml
