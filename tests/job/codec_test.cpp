#include "job/codec.h"

#include "os/json.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

TEST(Codec, KindsOfConditionKeepTheirStoredNumbers) {
  using enum Condition::Kind;
  for (const auto& [number, kind] :
       {std::pair{0, Started}, {1, Ended}, {2, Succeeded}, {3, Failed}, {4, NoNamesake}, {7, Running}})
    EXPECT_EQ((Json{{"kind", number}}.get<Condition>().kind), kind) << number;
}

}  // namespace
}  // namespace gpuq::test
