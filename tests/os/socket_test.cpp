#include "os/socket.h"

#include <gtest/gtest.h>

#include "support/lab.h"

namespace gpuq::test {
namespace {

TEST(Socket, APathMayBeLongerThanAnAddress) {
  const TempFolder folder;
  for (std::size_t length = 1; length < 130; ++length) {
    const Path path = folder / std::string(length, 'x') / "socket";
    os::make_private_folder(path.parent_path());
    EXPECT_FALSE(os::connect_to(path));
    const auto listener = os::listen_at(path);
    EXPECT_TRUE(std::filesystem::is_socket(path)) << path;
    EXPECT_TRUE(os::connect_to(path)) << path;
  }
}

}  // namespace
}  // namespace gpuq::test
