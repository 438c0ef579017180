// The CUDA program of gpu-check. It runs a kernel on every card that it can see, checks the result, and
// prints the card's UUID. With --stay it then keeps its contexts until it is killed.
//
// It calls the driver directly and carries its kernel as PTX, which the driver compiles. So it builds
// without the CUDA toolkit, and one binary runs on any card.

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

constexpr int cuda_no_device = 100;
constexpr unsigned thread_count = 256;

// Each thread writes the square of its number.
constexpr const char* kernel_source = R"(
.version 6.0
.target sm_30
.address_size 64
.visible .entry square(.param .u64 squares) {
  .reg .u32 number;
  .reg .u64 address, offset;
  ld.param.u64 address, [squares];
  cvta.to.global.u64 address, address;
  mov.u32 number, %tid.x;
  mul.wide.u32 offset, number, 4;
  add.u64 address, address, offset;
  mul.lo.u32 number, number, number;
  st.global.u32 [address], number;
  ret;
}
)";

[[noreturn]] void give_up(const std::string& cause) {
  std::fprintf(stderr, "cuda-witness: %s\n", cause.c_str());
  std::exit(1);
}

// The arguments must have exactly the types that cuda.h gives them.
template <typename... Arguments>
int try_cuda(const char* symbol, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = driver != nullptr ? dlsym(driver, symbol) : nullptr;
  if (function == nullptr) give_up(dlerror());
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

template <typename... Arguments>
void cuda(const char* symbol, Arguments... arguments) {
  const int result = try_cuda(symbol, arguments...);
  if (result != 0) give_up(std::string(symbol) + " gives CUDA error " + std::to_string(result));
}

void compute_on(int device) {
  void* context = nullptr;
  void* module = nullptr;
  void* kernel = nullptr;
  cuda("cuDevicePrimaryCtxRetain", &context, device);
  cuda("cuCtxSetCurrent", context);
  cuda("cuModuleLoadData", &module, kernel_source);
  cuda("cuModuleGetFunction", &kernel, module, "square");

  std::array<unsigned, thread_count> squares{};
  unsigned long long on_card = 0;
  std::array<void*, 1> parameters{&on_card};
  cuda("cuMemAlloc_v2", &on_card, sizeof squares);
  cuda("cuLaunchKernel", kernel, 1U, 1U, 1U, thread_count, 1U, 1U, 0U, nullptr, parameters.data(), nullptr);
  cuda("cuMemcpyDtoH_v2", squares.data(), on_card, sizeof squares);
  for (unsigned number = 0; number < thread_count; ++number) {
    if (squares[number] != number * number) give_up("the card computed a wrong result");
  }
}

void print_uuid(int device) {
  std::array<unsigned char, 16> uuid{};
  cuda("cuDeviceGetUuid", uuid.data(), device);
  std::printf("GPU");
  for (unsigned at = 0; at < uuid.size(); ++at) {
    const bool starts_group = at == 0 || at == 4 || at == 6 || at == 8 || at == 10;
    std::printf("%s%02x", starts_group ? "-" : "", uuid[at]);
  }
  std::printf("\n");
}

}  // namespace

int main(int argc, char** argv) {
  const bool stay = argc == 2 && std::string_view(argv[1]) == "--stay";
  if (argc > 1 && !stay) give_up("the only option is --stay");
  if (try_cuda("cuInit", 0U) == cuda_no_device) return 0;
  cuda("cuInit", 0U);

  int count = 0;
  cuda("cuDeviceGetCount", &count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    cuda("cuDeviceGet", &device, ordinal);
    compute_on(device);
    print_uuid(device);
  }
  std::fflush(stdout);
  if (stay) pause();
}
