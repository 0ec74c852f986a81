#include "terminal.h"

#include <gmock/gmock.h>

namespace goodput::docs {
namespace {

using namespace ::testing;

TEST(Terminal, KeepsEachRunsColumnAndColourAndItsTextAsText) {
  EXPECT_THAT(drawTerminal("a & b", "<é> x  \x1b[31m█▏\x1b[0m end\r\n"),
              AllOf(HasSubstr("<title>a &#38; b</title>"),
                    HasSubstr(R"(x="16.0" y="53" textLength="39.0">&#60;é&#62; x<)"),
                    HasSubstr(R"(<rect class="c31" x="70.6")"),
                    HasSubstr(R"(class="c0" x="94.0" y="53" textLength="23.4">end<)")));
}

}  // namespace
}  // namespace goodput::docs
