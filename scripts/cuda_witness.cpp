// The CUDA program of gpu-check. It runs a kernel on every card that it can see, checks the result, and
// prints the card's UUID. With --stay it then keeps its contexts until it is killed, and with --work it keeps
// its last card busy until then.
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

// So many that the card spends far longer on them than the processor does on a launch.
constexpr unsigned blocks_for_work = 1U << 20;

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

struct Kernel {
  void* function = nullptr;
  unsigned long long results = 0;
};

Kernel load_kernel(int device) {
  void* context = nullptr;
  void* module = nullptr;
  Kernel kernel;
  cuda("cuDevicePrimaryCtxRetain", &context, device);
  cuda("cuCtxSetCurrent", context);
  cuda("cuModuleLoadData", &module, kernel_source);
  cuda("cuModuleGetFunction", &kernel.function, module, "square");
  cuda("cuMemAlloc_v2", &kernel.results, thread_count * sizeof(unsigned));
  return kernel;
}

// Every block writes the same squares.
void run_kernel(Kernel kernel, unsigned blocks) {
  std::array<unsigned, thread_count> squares{};
  std::array<void*, 1> parameters{&kernel.results};
  cuda("cuLaunchKernel", kernel.function, blocks, 1U, 1U, thread_count, 1U, 1U, 0U, nullptr,
       parameters.data(), nullptr);
  cuda("cuMemcpyDtoH_v2", squares.data(), kernel.results, sizeof squares);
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
  const std::string_view option = argc == 2 ? argv[1] : "";
  if (argc > 1 && option != "--stay" && option != "--work") give_up("give --stay, --work or nothing");
  if (try_cuda("cuInit", 0U) == cuda_no_device) return 0;
  cuda("cuInit", 0U);

  int count = 0;
  Kernel kernel;
  cuda("cuDeviceGetCount", &count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    cuda("cuDeviceGet", &device, ordinal);
    kernel = load_kernel(device);
    run_kernel(kernel, 1);
    print_uuid(device);
  }
  std::fflush(stdout);
  if (option == "--stay") pause();
  while (option == "--work") run_kernel(kernel, blocks_for_work);
}
