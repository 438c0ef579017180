#include "job/codec.h"

#include "os/json.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

TEST(Codec, ConditionsThatWereStoredEarlierKeepTheirMeaning) {
  using enum Condition::Kind;
  EXPECT_EQ(Json::parse(R"({"kind": 4})").get<Condition>(),
            (Condition{.kind = Succeeded, .task_by_task = true}));
  EXPECT_EQ(Json::parse(R"({"kind": 5})").get<Condition>(), Condition{NoNamesake});
}

}  // namespace
}  // namespace gpuq::test
