#include "plugin.h"

namespace goodput::cli {
namespace {

TEST(Diagnose, TheSameGpuPageAnHourLaterIsUnmeasuredAndUnknown) {
  const test::TempDir files{{"page", R"(DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="a"} 98
DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="a"} 650
DCGM_FI_DEV_GPU_TEMP{gpu="0",UUID="a"} 105
DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{gpu="0",UUID="a"} 5000000000
)"}};
  const auto after = [&](const char* span) {
    return json::Document(plugin({"diagnose", files / "page", "--then", files / "page", "--after",
                                  span, "--node-price", "32", "-o", "json"})
                              .checked());
  };
  EXPECT_EQ(after("20s")["health"].text(), "Faulty");

  const auto frozen = after("1h");
  EXPECT_EQ(frozen["health"].text(), "Unknown");
  EXPECT_EQ(frozen["economics"]["unmeasuredHourlyCost"].number(), 32);
  EXPECT_FALSE(frozen["economics"]["productiveFraction"]);
}

}  // namespace
}  // namespace goodput::cli
