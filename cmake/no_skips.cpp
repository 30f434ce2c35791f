// Linked into every GoogleTest program. Under CI, a skip is a failure unless it is for hardware.

#include <cstdlib>
#include <gtest/gtest.h>
#include <string_view>

namespace {

class SkipListener : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    if (!result.Skipped())
      return;
    const std::string_view reason =
        result.GetTestPartResult(result.total_part_count() - 1).message();
    if (reason.find("needs a GPU") == std::string_view::npos &&
        reason.find("needs hardware counters") == std::string_view::npos)
      ADD_FAILURE() << "a test may not be skipped under CI";
  }
};

const bool isListening = [] {
  if (const char* ci = std::getenv("CI"); ci && *ci != '\0')
    testing::UnitTest::GetInstance()->listeners().Append(new SkipListener);
  return true;
}();

} // namespace
