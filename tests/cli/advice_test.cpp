#include "cli/live/advice.h"

#include <gmock/gmock.h>

#include "model/scaling/types/refusal.h"
#include "support/files.h"
#include "support/paths.h"

namespace goodput::cli {
namespace {

template <typename... Reasons>
std::vector<std::string> reasonsIn(const std::variant<Reasons...>&) {
  return {std::string(Reasons::reason)...};
}

TEST(Advice, EveryReasonToWaitHasSomeAndIsInTheResearchersPage) {
  const std::string page = test::readFile(test::sourcePath("docs/researchers.md"));
  for (const std::string& reason : reasonsIn(model::scaling::Refusal())) {
    EXPECT_NE(adviceFor(reason), "") << reason;
    EXPECT_NE(page.find('`' + reason + '`'), std::string::npos) << reason;
  }
  EXPECT_EQ(adviceFor("UnderCeiling"), "");
}

}  // namespace
}  // namespace goodput::cli
