#include "machine/nvml_library.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

#include "os/error.h"

namespace gpuq::nvml {
namespace {

ino_t inode_of(const Path& file) {
  struct stat status{};
  return stat(file.c_str(), &status) == 0 ? status.st_ino : 0;
}

}  // namespace

// The name without a version is often absent, or is the CUDA toolkit's stub.
Library::Library() : handle_(dlopen("libnvidia-ml.so.1", RTLD_LAZY)) {
  if (handle_ == nullptr) {
    fail("NVIDIA's driver is not installed ({}); install it, or in a container pass the GPUs in", dlerror());
  }
  const link_map* loaded = nullptr;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0) file_ = loaded->l_name;
  inode_ = inode_of(file_);
}

std::string Library::meaning_of(Result result) const {
  auto* error_string = reinterpret_cast<const char* (*)(Result)>(find("nvmlErrorString"));
  const char* text = error_string != nullptr ? error_string(result) : nullptr;
  return fmt::format("NVML error {}: {}", result, text != nullptr ? text : "unknown");
}

bool Library::replaced() const {
  return inode_of(file_) != inode_;
}

void* Library::find(const char* symbol) const {
  return dlsym(handle_, symbol);
}

}  // namespace gpuq::nvml
