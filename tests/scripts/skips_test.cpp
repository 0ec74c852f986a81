#include <gmock/gmock.h>

#include <cstdlib>

#include "support/paths.h"
#include "support/process.h"

namespace goodput::test {
namespace {

using ::testing::HasSubstr;

/// Skips only when the test below runs it, so that the script reads GoogleTest's real output.
TEST(Skips, DISABLED_Sample) { GTEST_SKIP() << std::getenv("REASON"); }

Result checkSkipFor(const std::string& reason) {
  const Result sample = run({std::filesystem::read_symlink("/proc/self/exe"),
                             "--gtest_also_run_disabled_tests", "--gtest_filter=*Sample"},
                            {}, {{"REASON", reason}});
  const TempDir files{{"log", sample.checked()}};
  return run({sourcePath("scripts/skips"), files / "log"});
}

TEST(Skips, FailTheRunUnlessBothTheTestAndItsReasonAreListed) {
  EXPECT_EQ(checkSkipFor("needs the samples in ../shared/data").exitCode, 0);
  for (const char* reason : {"needs luck", "needs cluster-autoscaler on PATH"}) {
    const Result result = checkSkipFor(reason);
    EXPECT_EQ(result.exitCode, 1);
    EXPECT_THAT(result.err, HasSubstr("Skips.DISABLED_Sample was skipped"));
  }
}

}  // namespace
}  // namespace goodput::test
