#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <string_view>

#include "os/error.h"

namespace gpuq::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Matches a function that throws an Error whose message holds every one of the fragments.
template <typename... Fragments>
auto fails_with(const Fragments&... fragments) {
  return testing::ThrowsMessage<Error>(testing::AllOf(HasSubstr(fragments)...));
}

// With each run of blanks and line ends made one blank, so that wrapping does not matter.
std::string on_one_line(std::string_view text);

// Polls until the condition holds. False if it has not within a minute.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

}  // namespace gpuq::test
