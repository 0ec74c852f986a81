#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "api/node_report.h"
#include "model/economics/usage.h"
#include "model/health/plan.h"
#include "watched.h"

namespace goodput::test {
namespace {

using namespace ::testing;

std::string ofGpu(std::string_view metric, int gpu, double value, std::string_view more = "") {
  return fmt::format("{}{{gpu=\"{}\",UUID=\"GPU-{}\"{}}} {}\n", metric, gpu, gpu, more, value);
}

std::string onEach(std::string_view metric, int gpus, double value) {
  std::string page;
  for (int gpu = 0; gpu < gpus; ++gpu) page += ofGpu(metric, gpu, value);
  return page;
}

std::string working(int gpus = 8) {
  return onEach("DCGM_FI_DEV_GPU_UTIL", gpus, 90) + onEach("DCGM_FI_DEV_GPU_TEMP", gpus, 60);
}
std::string xid(int code, int gpu = 3) { return ofGpu("DCGM_FI_DEV_XID_ERRORS", gpu, code); }

struct EightGpus : Test, Watched {
  EightGpus() { node.allocatable.add("nvidia.com/gpu", 8); }

  /// A new leader, which knows only the report.
  void restart() {
    const FleetNode member{std::make_shared<const Node>(node)};
    const json::Document status(
        api::encodeNodeReport(member, diagnosis(), nullptr, nullptr, now).dump());
    fleet.nodes = {{"n0", std::make_shared<const Diagnosis>(api::decodeDiagnosis(status.root()))}};
  }
};

TEST_F(EightGpus, OnlyAnXidThatNeedsAResetIsAFault) {
  show(working());
  for (const int code : {13, 31, 43, 45, 63, 68, 92, 94, 109, 144, 154}) {
    EXPECT_EQ(show(working() + xid(code)).verdict("GpuXid"), "Healthy/Reported") << code;
  }
  for (const int code : {46, 48, 54, 62, 64, 74, 79, 95, 110, 119, 120, 140, 151}) {
    EXPECT_EQ(show(working() + xid(code)).verdict("GpuXid"), "Faulty/NeedsReset") << code;
    node.bootId += '+';
    EXPECT_EQ(show(working()).verdict("GpuXid"), "Healthy/Healthy") << code;
  }
}

TEST_F(EightGpus, AnXidIsKeptThroughAHarmlessOneSilenceAndRestarts) {
  show(working()).show(working() + xid(62)).show(working() + xid(45)).show(working());
  restart();
  EXPECT_EQ(pass(1h).pass().verdict("GpuXid"), "Faulty/NeedsReset");
  EXPECT_EQ(finding("GpuXid").evidence, "GPU 3: Xid 62");
}

TEST_F(EightGpus, AnXidThatStoodAtFirstSightIsAFaultOnlyOnAGpuThatDoesNotWork) {
  EXPECT_EQ(show(working() + xid(79)).verdict("GpuXid"), "Healthy/Reported");
  restart();
  pass(5min).pass();
  EXPECT_EQ(show(working() + xid(79)).verdict("GpuXid"), "Healthy/Reported");
  EXPECT_EQ(show(working() + xid(48)).verdict("GpuXid"), "Faulty/NeedsReset");

  EXPECT_EQ(Watched().show(working(7) + xid(79, 7)).verdict("GpuXid"), "Faulty/NotWorking");
}

TEST_F(EightGpus, AStickyGaugeIsNoNewsAfterARebootOrBesideTheAgent) {
  const std::string agent = working() + "goodput_agent_state_version 1\n";
  hear(agent, "n0", "agent").pass();
  EXPECT_EQ(show(working() + xid(79)).verdict("GpuXid"), "Healthy/Reported");
  for (int i = 0; i < 8; ++i) hear(agent, "n0", "agent").pass();
  EXPECT_EQ(show(working() + xid(79)).verdict("GpuXid"), "Healthy/Reported");

  show(working() + xid(48));
  node.bootId = "second";
  EXPECT_THAT(show(working() + xid(48)).verdict("GpuXid"), StartsWith("Healthy"));
}

TEST_F(EightGpus, ARecentXidIsAFaultAtFirstSightAndItsCountFallingIsNoRecovery) {
  const auto count = [](int code, int times) {
    return ofGpu("DCGM_EXP_XID_ERRORS_COUNT", 3, times, fmt::format(",xid=\"{}\"", code));
  };
  EXPECT_EQ(show(working() + count(31, 4) + count(79, 0)).verdict("GpuXid"), "Healthy/Reported");
  EXPECT_EQ(show(working() + count(45, 1) + count(119, 1)).verdict("GpuXid"), "Faulty/NeedsReset");
  EXPECT_EQ(show(working()).verdict("GpuXid"), "Faulty/NeedsReset");
}

TEST_F(EightGpus, OneRecoveryTestEndsAKeptFaultUnlessAnotherComesMeanwhile) {
  policy.mode = Mode::Enforce;
  policy.recoveryTest = RecoveryTest{{"GpuXid"}};
  node.annotations = {{names::taintedBy, "policy"}};
  node.taints = {{std::string(names::defaultTaintKey), "GpuXid"}};
  const auto plan = [&] {
    const Fleet one = resolve({.nodes = {std::make_shared<const Node>(node)},
                               .policies = {std::make_shared<const Policy>(policy)}});
    return planHealth(one, fleet, {}, {.jobs = jobs}, now);
  };
  const auto passTest = [&] {
    const auto tests = plan().tests;
    ASSERT_THAT(tests, SizeIs(1));
    jobs.push_back(std::make_shared<const NodeJob>(Meta{tests[0].name}, NodeJob::Outcome::Passed));
  };
  show(working()).show(working() + xid(48));
  EXPECT_THAT(plan().tests, IsEmpty());
  now += 5min;
  passTest();
  EXPECT_EQ(show(working() + xid(95)).verdict("GpuXid"), "Faulty/NeedsReset");

  now += 5min;
  passTest();
  EXPECT_THAT(show(working() + xid(95)).verdict("GpuXid"), StartsWith("Healthy"));
  now += 5min;
  show(working() + xid(95));
  EXPECT_THAT(plan().tests, IsEmpty());
  EXPECT_THAT(plan().edits, ElementsAre(Field(&TaintEdit::reason, "Released")));
}

TEST_F(EightGpus, MemoryIsFaultyOnAFailedOrPendingRemapOrANewError) {
  const auto rows = [](int count) {
    return ofGpu("DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS", 0, count);
  };
  const auto errors = [](int count) { return ofGpu("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", 0, count); };
  EXPECT_EQ(show(working() + rows(3)).verdict("GpuMemory"), "Healthy/Healthy");
  EXPECT_EQ(show(working() + rows(3) + errors(2)).verdict("GpuMemory"), "Healthy/Reported");
  EXPECT_EQ(show(working() + ofGpu("DCGM_FI_DEV_ROW_REMAP_FAILURE", 1, 1)).verdict("GpuMemory"),
            "Faulty/RemapFailed");
  EXPECT_EQ(show(working() + ofGpu("DCGM_FI_DEV_ROW_REMAP_PENDING", 1, 1)).verdict("GpuMemory"),
            "Faulty/RemapPending");
  EXPECT_EQ(show(working() + rows(3) + errors(2)).verdict("GpuMemory"), "Healthy/Reported");
  EXPECT_EQ(show(working() + rows(3) + errors(3)).verdict("GpuMemory"), "Faulty/DoubleBitError");
  EXPECT_EQ(show(working() + errors(0)).verdict("GpuMemory"), "Faulty/DoubleBitError");
  node.bootId = "second";
  EXPECT_EQ(show(working() + rows(3)).verdict("GpuMemory"), "Healthy/Healthy");
  EXPECT_EQ(show(working() + rows(4)).verdict("GpuMemory"), "Faulty/DoubleBitError");
}

TEST_F(EightGpus, AGpuIsMissingByTheNodesCountItsOwnPastOrThePoolsTemplate) {
  EXPECT_EQ(show(working(7)).verdict("GpuMissing"), "Faulty/NotAnswering");
  EXPECT_EQ(finding("GpuMissing").evidence, "7 of 8 GPUs answer");
  EXPECT_EQ(show(working(8)).verdict("GpuMissing"), "Healthy/Healthy");

  node.allocatable = {.others = {{"nvidia.com/gpu", 7}}};
  restart();
  EXPECT_EQ(show(working(7)).verdict("GpuMissing"), "Faulty/NotAnswering");
  node.snoozedUntil = now + 1h;
  EXPECT_EQ(show(working(7)).verdict("GpuMissing"), "Healthy/Healthy");

  pool.scaling =
      PoolScaling{.shape = NodeShape{.allocatable = {.others = {{"nvidia.com/gpu", 8}}}}};
  EXPECT_EQ(show(working(7)).verdict("GpuMissing"), "Faulty/NotAnswering");
  node.allocatable = {.others = {{"nvidia.com/gpu", 1}}};
  EXPECT_EQ(show(working(1)).verdict("GpuMissing"), "Healthy/Healthy") << "it is of another type";
}

TEST_F(EightGpus, SharingAndARestartingDevicePluginAreNoMissingGpus) {
  EXPECT_EQ(show(working(1)).verdict("GpuMissing"), "Healthy/Healthy");
  EXPECT_EQ(show(working(4)).verdict("GpuMissing"), "Healthy/Healthy");
  node.labels = {{"nvidia.com/gpu.count", "8"}};
  EXPECT_EQ(show(working(4)).verdict("GpuMissing"), "Faulty/NotAnswering");

  node.capacity = std::exchange(node.allocatable, {});
  EXPECT_EQ(show(working(8)).verdict("GpuMissing"), "Healthy/Healthy");
  node.allocatable.add("nvidia.com/gpu", 7);
  EXPECT_EQ(show(working(8)).verdict("GpuMissing"), "Faulty/NotAllocatable");
}

TEST_F(EightGpus, RenamingOrSlicingThemIsNoMissingGpuButLosingAllIs) {
  show(working());
  node.capacity = std::exchange(node.allocatable, {.others = {{"nvidia.com/gpu.shared", 8}}});
  EXPECT_EQ(show(working()).verdict("GpuMissing"), "Healthy/Healthy");
  node.labels = {{"nvidia.com/mig.config", "one-card"}};
  node.capacity = node.allocatable = {.others = {{"nvidia.com/gpu", 7}}};
  EXPECT_EQ(show(working(7)).verdict("GpuMissing"), "Healthy/Healthy");
  node.allocatable = {};
  EXPECT_EQ(show(onEach("DCGM_FI_DEV_XID_ERRORS", 7, 0)).verdict("GpuMissing"),
            "Faulty/NotAnswering");
}

TEST_F(EightGpus, ANewCardsHistoryIsNoNews) {
  const auto rows = [](int gpu, int count) {
    return ofGpu("DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS", gpu, count);
  };
  show(working(7) + rows(0, 0));
  EXPECT_EQ(show(working(8) + rows(7, 1) + xid(48, 7)).verdict("GpuMemory"), "Healthy/Healthy");
  EXPECT_EQ(verdict("GpuXid"), "Healthy/Reported");
  restart();
  EXPECT_EQ(show(working(8) + rows(7, 1) + rows(0, 1)).verdict("GpuMemory"),
            "Faulty/DoubleBitError");
}

TEST_F(EightGpus, AMigSlicesEngineOutranksAUtilisationOfZero) {
  constexpr auto slice = ",GPU_I_ID=\"1\"";
  show(ofGpu("DCGM_FI_DEV_GPU_UTIL", 0, 0, slice) +
       ofGpu("DCGM_FI_PROF_GR_ENGINE_ACTIVE", 0, 0.9, slice));
  EXPECT_DOUBLE_EQ(diagnosis().gpus.at(0).productivity->fraction, 0.9);
}

TEST_F(EightGpus, ALinkOfOneGpuIsDegradedBesideItsPeers) {
  const auto allBut = [](std::string_view metric, double usual, int odd, double value) {
    std::string page = working() + onEach(metric, 8 - odd, usual);
    for (int gpu = 8 - odd; gpu < 8; ++gpu) page += ofGpu(metric, gpu, value);
    return page;
  };
  EXPECT_EQ(show(allBut("DCGM_FI_DEV_PCIE_LINK_WIDTH", 16, 1, 8)).verdict("FabricDegraded"),
            "Faulty/Narrow");
  EXPECT_EQ(show(allBut("DCGM_FI_DEV_PCIE_LINK_WIDTH", 16, 4, 8)).verdict("FabricDegraded"),
            "Healthy/Healthy");
  EXPECT_EQ(show(allBut("goodput_gpu_nvlinks_up", 18, 1, 17)).verdict("FabricDegraded"),
            "Faulty/Down");
  EXPECT_EQ(show(ofGpu("DCGM_EXP_GPU_HEALTH_STATUS", 0, 20, ",health_watch=\"NVLINK\""))
                .verdict("FabricDegraded"),
            "Faulty/Down");
}

struct InfiniBand : Test, Watched {
  struct Link {
    int state = 4;
    int downed = 0;
    double gbps = 400;
  };

  /// Eight like adapters, and a management card with no cable.
  std::string with(Link last) {
    std::string page;
    for (int i = 0; i <= 8; ++i) {
      const Link link = i == 7 ? last : i == 8 ? Link{.state = 1, .gbps = 40} : Link{};
      page += fmt::format(
          "node_infiniband_info{{device=\"mlx5_{0}\",board_id=\"{1}\"}} 1\n"
          "node_infiniband_state_id{{device=\"mlx5_{0}\",port=\"1\"}} {2}\n"
          "node_infiniband_link_downed_total{{device=\"mlx5_{0}\",port=\"1\"}} {3}\n"
          "node_infiniband_rate_bytes_per_second{{device=\"mlx5_{0}\",port=\"1\"}} {4}\n",
          i, i < 8 ? "compute" : "management", link.state, link.downed, link.gbps * 125e6);
    }
    return show(page).verdict("FabricDegraded");
  }
};

TEST_F(InfiniBand, APortIsDegradedWhileDownNarrowOrLatelyFlapping) {
  EXPECT_EQ(with({}), "Healthy/Healthy");
  EXPECT_EQ(with({.gbps = 100}), "Faulty/Narrow");
  EXPECT_EQ(with({.state = 1}), "Faulty/Down");
  EXPECT_THAT(finding("FabricDegraded").devices, ElementsAre("mlx5_7/1"));
  EXPECT_EQ(with({.downed = 1}), "Faulty/Flapping");
  for (const Time end = now + 9min; now < end;) ASSERT_EQ(with({.downed = 1}), "Faulty/Flapping");
  now += 1min;
  EXPECT_EQ(with({.downed = 1}), "Healthy/Healthy");
}

}  // namespace
}  // namespace goodput::test
