#include "agent/sources/nvml.h"

#include <dlfcn.h>

#include "nvml_stand_in.h"
#include "reading.h"

namespace goodput::agent {
namespace {

using testing::HasSubstr;

const std::string kFirst = "{gpu='0',UUID='GPU-a',modelName='H100'}";
const std::string kSecond = "{gpu='1',UUID='GPU-b',modelName='H100'}";

struct ModelledGpus : testing::Test {
  void SetUp() override {
    if (!std::filesystem::exists(library)) GTEST_SKIP() << "needs NVIDIA's nvml.h at build time";
    standIn = static_cast<NvmlStandIn*>(dlsym(dlopen(library.c_str(), RTLD_NOW), "standIn"));
    *standIn = {};
  }

  Page page() {
    Page page;
    nvml.readGpus(page);
    nvml.readPcieTraffic(page);
    return page;
  }

  const std::string library = test::program("libnvml_stand_in.so");
  Nvml nvml{library};
  NvmlStandIn* standIn = nullptr;
};

TEST_F(ModelledGpus, AreReportedInDcgmExportersNamesAndUnits) {
  standIn->clockEventReasons = 0x44;
  EXPECT_EQ(only(seriesOf(page()), kFirst),
            (Series{{"DCGM_FI_DEV_GPU_UTIL" + kFirst, 97},
                    {"DCGM_FI_DEV_MEM_COPY_UTIL" + kFirst, 12},
                    {"DCGM_FI_DEV_POWER_USAGE" + kFirst, 150.5},
                    {"DCGM_FI_DEV_ENFORCED_POWER_LIMIT" + kFirst, 700},
                    {"DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION" + kFirst, 9e10},
                    {"DCGM_FI_DEV_GPU_TEMP" + kFirst, 61},
                    {"DCGM_FI_DEV_SLOWDOWN_TEMP" + kFirst, 89},
                    {"DCGM_FI_DEV_CLOCKS_EVENT_REASONS" + kFirst, 0x44},
                    {"DCGM_FI_DEV_THERMAL_VIOLATION" + kFirst, 5'002'000'000},
                    {"DCGM_FI_DEV_PCIE_LINK_GEN" + kFirst, 5},
                    {"DCGM_FI_DEV_PCIE_LINK_WIDTH" + kFirst, 16},
                    {"DCGM_FI_DEV_ECC_DBE_VOL_TOTAL" + kFirst, 2},
                    {"DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS" + kFirst, 3},
                    {"DCGM_FI_DEV_ROW_REMAP_PENDING" + kFirst, 1},
                    {"DCGM_FI_DEV_ROW_REMAP_FAILURE" + kFirst, 0},
                    {"goodput_gpu_nvlinks_up" + kFirst, 11},
                    {"DCGM_FI_PROF_PCIE_RX_BYTES" + kFirst, 51'200'000'000},
                    {"DCGM_FI_PROF_PCIE_TX_BYTES" + kFirst, 1024}}));
}

TEST_F(ModelledGpus, WhatACardDoesNotSupportIsAbsentRatherThanZero) {
  const auto series = seriesOf(page());
  EXPECT_FALSE(series.contains("DCGM_FI_DEV_GPU_UTIL" + kSecond));
  EXPECT_THAT(series, has({{"DCGM_FI_DEV_CLOCKS_EVENT_REASONS" + kSecond, 1}}));
  EXPECT_EQ(page().problem(), "");
}

TEST_F(ModelledGpus, OnlyHeatIsAChangeOfState) {
  const auto cool = page().state();
  standIn->clockEventReasons = 0x04;
  EXPECT_EQ(page().state(), cool);
  standIn->clockEventReasons = 0x24;
  EXPECT_NE(page().state(), cool);
}

TEST_F(ModelledGpus, ALostCardHidesNoOther) {
  standIn->firstGpuLost = true;
  EXPECT_EQ(page().problem(), "GPU 0 is lost");
  EXPECT_THAT(seriesOf(page()), has({{"DCGM_FI_DEV_GPU_TEMP" + kSecond, 61}}));
}

TEST_F(ModelledGpus, TheDriverIsFreeToBeUpgradedBetweenReads) {
  EXPECT_FALSE(page().empty());
  EXPECT_EQ(standIn->sessions, 0);
}

TEST_F(ModelledGpus, AreFoundOnceTheDriverHasLoaded) {
  standIn->driverLoaded = false;
  EXPECT_THAT([&] { page(); }, testing::ThrowsMessage<std::runtime_error>(HasSubstr("driver")));
  standIn->driverLoaded = true;
  EXPECT_FALSE(page().empty());
}

}  // namespace
}  // namespace goodput::agent
