// The checks that can taint: for each, a page that fires it and a look-alike that must not.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "model/names.h"
#include "watched.h"

namespace goodput::test {
namespace {

using ::testing::HasSubstr;

std::string mdPage(int working, int wanted, std::string_view state = "active", int failed = 0,
                   std::string_view name = "md0") {
  auto page = fmt::format(R"(node_md_disks{{device="{0}",state="active"}} {1}
node_md_disks{{device="{0}",state="failed"}} {3}
node_md_disks_required{{device="{0}"}} {2}
)",
                          name, working, wanted, failed);
  for (const char* each : {"active", "inactive", "recovering", "resync", "check"}) {
    page += fmt::format("node_md_state{{device=\"{}\",state=\"{}\"}} {:d}\n", name, each,
                        each == state);
  }
  return page;
}

std::string verdictOn(std::string_view check, std::string_view page) {
  return Watched().show(page).verdict(check);
}

TEST(Raid, AnArrayStaysDegradedOnceItsFailedDiskIsPulled) {
  EXPECT_EQ(verdictOn("RaidDegraded", mdPage(1, 2, "active", 1)), "Faulty/Degraded");
  EXPECT_EQ(verdictOn("RaidDegraded", mdPage(1, 2, "active", 0)), "Faulty/Degraded");
}

TEST(Raid, ASpareThatTookOverOrASurplusMemberIsNoFault) {
  EXPECT_EQ(verdictOn("RaidDegraded", mdPage(4, 4, "active", 2)), "Healthy/Healthy");
  EXPECT_EQ(verdictOn("RaidDegraded", mdPage(3, 2)), "Healthy/Healthy");
}

TEST(Raid, AScrubOrOneQueuedBehindItIsACauseAndNoFault) {
  Watched node;
  node.show(mdPage(2, 2, "check") + mdPage(2, 2, "resync", 0, "md1"));
  EXPECT_EQ(node.verdict("RaidDegraded"), "Healthy/Healthy");
  EXPECT_EQ(node.verdict("RaidSyncing"), "Faulty/Scrubbing");
  EXPECT_EQ(node.diagnosis().health, State::Healthy);
}

TEST(Raid, AQueuedRebuildIsADegradedArrayAndNoSync) {
  Watched node;
  node.show(mdPage(1, 2, "resync"));
  EXPECT_EQ(node.finding("RaidDegraded").evidence, "md0: 1 of 2 members, rebuild queued");
  EXPECT_EQ(node.verdict("RaidSyncing"), "Healthy/Healthy");
}

TEST(Raid, TheAgentAddsARebuildsProgressAndEnd) {
  Watched node;
  node.show(mdPage(3, 4, "recovering") + R"(goodput_md_sync_progress_ratio{device="md0"} 0.12
goodput_md_sync_remaining_seconds{device="md0"} 7620)");
  EXPECT_EQ(node.finding("RaidDegraded").evidence,
            "md0: 3 of 4 members, rebuild 12% done, 2h07m left");
  EXPECT_EQ(node.finding("RaidDegraded").timeLeft, 7620s);
}

TEST(Raid, ProgressIsNotGuessedFromBlocksWhoseTotalDiffersOnParityArrays) {
  Watched node;
  node.show(mdPage(3, 4, "recovering") + R"(node_md_blocks{device="md0"} 3000000000
node_md_blocks_synced{device="md0"} 500000000)");
  EXPECT_EQ(node.finding("RaidDegraded").evidence, "md0: 3 of 4 members, rebuild under way");
}

TEST(Raid, AFirmwareContainerAndAStripeAreHealthy) {
  EXPECT_EQ(verdictOn("RaidDegraded", mdPage(2, 2) + mdPage(0, 0, "inactive", 0, "md127")),
            "Healthy/Healthy");
  EXPECT_EQ(verdictOn("RaidDegraded", mdPage(1, 1)), "Healthy/Healthy");
}

TEST(Raid, ABrokenStripeIsUnknownToNodeExporterAndFailedToTheAgent) {
  const std::string broken = mdPage(2, 2, "none");
  EXPECT_EQ(verdictOn("RaidDegraded", broken), "Unknown/Unreadable");
  EXPECT_EQ(verdictOn("RaidDegraded", broken + R"(goodput_md_failed{device="md0"} 1)"),
            "Faulty/Failed");
}

TEST(Raid, ACollectorThatFailsLateStillShowsItsArrays) {
  EXPECT_EQ(verdictOn("RaidDegraded",
                      mdPage(1, 2) + R"(node_scrape_collector_success{collector="mdadm"} 0)"),
            "Faulty/Degraded");
}

TEST(Raid, AnUnreadableArrayHidesNoOthersFault) {
  EXPECT_EQ(verdictOn("RaidDegraded", "goodput_md_unreadable{device=\"md1\"} 1\n" + mdPage(1, 2)),
            "Faulty/Degraded");
}

TEST(Raid, AnIgnoredArrayIsNoFault) {
  Watched node;
  node.policy.rules = {{.check = "RaidDegraded", .ignoreDevices = {"md9*"}}};
  EXPECT_EQ(node.show(mdPage(2, 32, "active", 0, "md9")).verdict("RaidDegraded"),
            "Healthy/Healthy");
  EXPECT_EQ(node.show(mdPage(1, 2)).verdict("RaidDegraded"), "Faulty/Degraded");
}

TEST(Raid, ZfsAndMegaRaidReportTheirState) {
  EXPECT_EQ(verdictOn("RaidDegraded", R"(zfs_pool_health{pool="tank"} 0)"), "Healthy/Healthy");
  EXPECT_EQ(verdictOn("RaidDegraded", R"(zfs_pool_health{pool="tank"} 1)"), "Faulty/Degraded");
  EXPECT_EQ(verdictOn("RaidDegraded", R"(zfs_pool_health{pool="tank"} 6)"), "Faulty/Failed");
  EXPECT_EQ(verdictOn("RaidDegraded", R"(megaraid_vd_info{controller="0",VG="1",state="Pdgd"} 1)"),
            "Faulty/Degraded");
}

TEST(Raid, AControllerWithABadBatteryIsNotedAndNotTainted) {
  const std::string battery = R"(megaraid_healthy{controller="0"} 0
megaraid_failed{controller="0"} 0
)";
  const auto with = [&](const char* more) { return verdictOn("RaidDegraded", battery + more); };
  EXPECT_EQ(with(""), "Healthy/NeedsAttention");
  EXPECT_EQ(with(R"(megaraid_vd_info{controller="0",VG="0",state="Optl"} 1)"),
            "Healthy/NeedsAttention");
  EXPECT_EQ(with(R"(megaraid_vd_info{controller="0",VG="0",state="Dgrd"} 1)"), "Faulty/Degraded");
  EXPECT_EQ(with(R"(megaraid_degraded{controller="0"} 1)"), "Faulty/Degraded");
}

TEST(Raid, AMegaRaidFileThatOutlivedItsCronJobIsUnknown) {
  const std::string page = R"(megaraid_healthy{controller="0"} 1
node_textfile_mtime_seconds{file="/var/lib/node_exporter/storcli.prom"} 1000000
node_time_seconds )";
  EXPECT_EQ(verdictOn("RaidDegraded", page + "1000300"), "Healthy/Healthy");
  EXPECT_EQ(verdictOn("RaidDegraded", page + "1090000"), "Unknown/Unreadable");
}

TEST(Silence, AnArrayThatIsGoneFromAGoodScrapeIsHealthy) {
  Watched node;
  node.show(mdPage(1, 2)).show(R"(node_scrape_collector_success{collector="mdadm"} 1)");
  EXPECT_EQ(node.verdict("RaidDegraded"), "Healthy/DeviceGone");
}

TEST(Silence, AFaultyGpuOrDriveThatVanishesKeepsItsTaint) {
  const auto lines = [](const char* metric, const char* label, const char* name, int value) {
    return fmt::format("{}{{{}=\"{}\"}} {}\n", metric, label, name, value);
  };
  for (const auto& [check, metric, label, bad, good] :
       {std::tuple("GpuThermal", "DCGM_FI_DEV_GPU_TEMP", "UUID", 99, 50),
        std::tuple("NvmeFailing", "nvme_critical_warning", "device", 8, 0)}) {
    Watched node;
    const std::string other = lines(metric, label, "nvme1", good);
    node.show(other + lines(metric, label, "nvme0", bad));
    ASSERT_THAT(node.finding(check).devices, testing::ElementsAre("nvme0"));
    node.node.annotations = {{names::taintedBy, "policy"}};
    node.node.taints = {{std::string(names::defaultTaintKey), check}};
    EXPECT_EQ(node.show(other).show(other).verdict(check), "Unknown/DeviceVanished");
    EXPECT_EQ(node.pass(10min).pass().verdict(check), "Unknown/NoSignal");
    EXPECT_EQ(node.show(other).verdict(check), "Unknown/DeviceVanished");
    node.show(other + lines(metric, label, "nvme0", good));
    EXPECT_EQ(node.verdict(check), "Healthy/Healthy");
  }
}

TEST(Silence, AFailedCollectorIsUnknownEvenBesideAHealthyZfsPool) {
  const std::string zfs = "node_zfs_zpool_state{zpool=\"boot\",state=\"online\"} 1\n";
  for (const std::string& others : {std::string(), zfs}) {
    Watched node;
    node.show(others + mdPage(1, 2))
        .show(others + R"(node_scrape_collector_success{collector="mdadm"} 0)");
    EXPECT_EQ(node.verdict("RaidDegraded"), "Unknown/NoSignal");
  }
}

TEST(Silence, AFaultTurnsUnknownOnlyAfterFourSilentIntervals) {
  Watched node;
  node.hear(mdPage(1, 2)).pass(4 * Watched::interval).pass(1s);
  EXPECT_EQ(node.verdict("RaidDegraded"), "Faulty/Degraded");
  EXPECT_EQ(node.pass().verdict("RaidDegraded"), "Unknown/NoSignal");
  EXPECT_EQ(node.verdict("GpuThermal"), "absent");
}

TEST(Silence, AnExporterCannotClearWhatOnlyADeadAgentSaw) {
  Watched node;
  node.hear(mdPage(2, 2) + R"(goodput_md_failed{device="md0"} 1)", "n0", "agent");
  EXPECT_EQ(node.show(mdPage(2, 2)).verdict("RaidDegraded"), "Faulty/Failed");
  for (int i = 0; i < 6; ++i) node.show(mdPage(2, 2));
  EXPECT_EQ(node.verdict("RaidDegraded"), "Unknown/NoSignal");
}

TEST(Silence, AFindingKeepsItsStartUntilItsStateChanges) {
  Watched node;
  const Time failed = node.now;
  node.show(mdPage(1, 2)).show(mdPage(1, 2, "recovering"));
  EXPECT_EQ(node.finding("RaidDegraded").since, failed);
  EXPECT_EQ(node.show(mdPage(2, 2)).finding("RaidDegraded").since, failed + 2 * Watched::interval);
}

TEST(Silence, ARememberedFaultOutlastsTheWarmUpAndNoLonger) {
  Watched node;
  const Finding remembered{
      {.state = State::Faulty, .reason = "Degraded"}, "RaidDegraded", {}, true};
  node.fleet.nodes = {{"n0", std::make_shared<Diagnosis>(Diagnosis{"n0", {remembered}})}};
  node.warmingUp = true;
  EXPECT_TRUE(node.pass().finding("RaidDegraded").remembered);
  node.warmingUp = false;
  EXPECT_EQ(node.pass().verdict("RaidDegraded"), "Unknown/NoSignal");
}

TEST(Nvme, AnAlarmCountsWhateverTheChipIsCalled) {
  const auto page = [](const char* kind) {
    return fmt::format(R"(node_hwmon_chip_names{{chip="0000:00:01_0",chip_name="{}"}} 1
node_hwmon_temp_alarm{{chip="0000:00:01_0",sensor="temp1"}} 1)",
                       kind);
  };
  EXPECT_EQ(verdictOn("NvmeThermal", page("nvme")), "Faulty/Alarm");
  EXPECT_EQ(verdictOn("NvmeThermal", page("coretemp")), "absent");
}

TEST(Nvme, OnlyTheCompositeSensorAgainstTheDrivesOwnLimitCounts) {
  const auto page = [](const char* sensor, double celsius, double limit) {
    return fmt::format(R"(node_hwmon_temp_celsius{{chip="nvme_nvme0",sensor="temp1"}} 40
node_hwmon_temp_celsius{{chip="nvme_nvme0",sensor="{0}"}} {1}
node_hwmon_temp_max_celsius{{chip="nvme_nvme0",sensor="{0}"}} {2})",
                       sensor, celsius, limit);
  };
  EXPECT_EQ(verdictOn("NvmeThermal", page("temp1", 70, 69.85)), "Faulty/AtLimit");
  EXPECT_EQ(verdictOn("NvmeThermal", page("temp1", 80, 84.85)), "Healthy/Healthy");
  EXPECT_EQ(verdictOn("NvmeThermal", page("temp1", 45, -273.15)), "Healthy/Healthy");
  EXPECT_EQ(verdictOn("NvmeThermal", page("temp2", 90, 80)), "Healthy/Healthy");
}

TEST(Nvme, OnlyARiseInLifetimeCountersIsAFault) {
  Watched node;
  const auto page = [](int throttled, int errors) {
    return fmt::format(R"(goodput_nvme_critical_warning{{device="nvme0"}} 0
goodput_nvme_throttled_seconds_total{{device="nvme0"}} {}
goodput_nvme_media_errors_total{{device="nvme0"}} {})",
                       throttled, errors);
  };
  node.show(page(9000, 12)).show(page(9000, 12));
  EXPECT_EQ(node.diagnosis().health, State::Healthy);
  node.show(page(9005, 13));
  EXPECT_EQ(node.finding("NvmeThermal").evidence, "nvme0: throttled 50% of the time");
  EXPECT_EQ(node.verdict("NvmeFailing"), "Faulty/MediaErrors");
}

TEST(Nvme, EachWarningBitMeansItsOwnThing) {
  const auto verdicts = [](int bits) {
    Watched node;
    node.show(fmt::format(R"(smartctl_device_critical_warning{{device="/dev/nvme0"}} {})", bits));
    return node.verdict("NvmeFailing") + ' ' + node.verdict("NvmeThermal");
  };
  EXPECT_EQ(verdicts(0x01), "Faulty/SpareLow Healthy/Healthy");
  EXPECT_EQ(verdicts(0x02), "Healthy/Healthy Faulty/Alarm");
  EXPECT_EQ(verdicts(0x04), "Healthy/Worn Healthy/Healthy");
  EXPECT_EQ(verdicts(0x08), "Faulty/ReadOnly Healthy/Healthy");
  EXPECT_EQ(verdicts(0x10), "Faulty/BackupFailed Healthy/Healthy");
}

std::string gpuLine(std::string_view field, double value, std::string_view model = "") {
  return fmt::format("DCGM_FI_DEV_{}{{gpu=\"0\",UUID=\"GPU-a\",modelName=\"{}\"}} {}\n", field,
                     model, value);
}

TEST(GpuThermal, OnlyTheThermalBitsCount) {
  for (const int bits : {0x20, 0x40, 0x24}) {
    EXPECT_EQ(verdictOn("GpuThermal", gpuLine("CLOCKS_EVENT_REASONS", bits)), "Faulty/Throttling");
  }
  for (const int bits : {0x1, 0x4, 0x8, 0x80}) {
    EXPECT_EQ(verdictOn("GpuThermal", gpuLine("CLOCK_THROTTLE_REASONS", bits)), "Healthy/Healthy");
  }
}

TEST(GpuThermal, AMomentOfThrottlingIsNoFault) {
  Watched node;
  node.show(gpuLine("THERMAL_VIOLATION", 5e9)).show(gpuLine("THERMAL_VIOLATION", 5.002e9));
  EXPECT_EQ(node.verdict("GpuThermal"), "Healthy/Healthy");
  EXPECT_EQ(node.show(gpuLine("THERMAL_VIOLATION", 7e9)).verdict("GpuThermal"),
            "Faulty/Throttling");
}

TEST(GpuThermal, AnExporterThatRepeatsItsReadingsDoesNotInterruptAFault) {
  Watched node;
  const auto page = [](double refreshes) {
    return gpuLine("THERMAL_VIOLATION", refreshes * 15e9) +
           gpuLine("TOTAL_ENERGY_CONSUMPTION", refreshes * 30 * 500e3);
  };
  node.show(page(1)).show(page(1)).show(page(1));
  for (const double refreshes : {2, 2, 2, 3, 3}) {
    EXPECT_EQ(node.show(page(refreshes)).verdict("GpuThermal"), "Faulty/Throttling");
    EXPECT_DOUBLE_EQ(*node.sample().gpus.at(0).meanWatts, 500);
  }
}

TEST(GpuThermal, WithStockFieldsTheModelSetsTheLimit) {
  EXPECT_EQ(verdictOn("GpuThermal", gpuLine("GPU_TEMP", 88, "NVIDIA H100 80GB HBM3")),
            "Faulty/AtLimit");
  EXPECT_EQ(verdictOn("GpuThermal", gpuLine("GPU_TEMP", 88, "Tesla T4")), "Healthy/Healthy");
  EXPECT_EQ(verdictOn("GpuThermal", gpuLine("GPU_TEMP", 88, "NVIDIA H100 80GB HBM3") +
                                        gpuLine("SLOWDOWN_TEMP", 92)),
            "Healthy/Healthy");
}

TEST(GpuThermal, ASentinelIsNeitherHotNorCool) {
  const std::string blank = gpuLine("GPU_TEMP", 9223372036854775794.0);
  EXPECT_EQ(verdictOn("GpuThermal", blank), "absent");
  Watched node;
  node.show(gpuLine("GPU_TEMP", 99)).show(blank + R"(DCGM_FI_DEV_GPU_TEMP{UUID="GPU-b"} 50)");
  EXPECT_EQ(node.verdict("GpuThermal"), "Unknown/Unreadable");
}

TEST(GpuThermal, AmdCountsThrottledTicks) {
  const auto verdict = [](int throttled) {
    return Watched()
        .showRates(fmt::format(R"(amd_gpu_violation_current_accumulated_counter{{gpu_id="0"}} 1000
amd_gpu_violation_ppt_residency_accumulated{{gpu_id="0"}} 900
amd_gpu_violation_hbm_thermal_residency_accumulated{{gpu_id="0"}} {})",
                               throttled))
        .verdict("GpuThermal");
  };
  EXPECT_EQ(verdict(300), "Faulty/Throttling");
  EXPECT_EQ(verdict(10), "Healthy/Healthy");
}

std::string diskRates(std::string_view name, double reads, double milliseconds) {
  return fmt::format(R"(node_disk_reads_completed_total{{device="{0}"}} {1}
node_disk_read_time_seconds_total{{device="{0}"}} {2}
)",
                     name, reads, reads * milliseconds / 1000);
}

TEST(SlowDisk, ADriveIsJudgedOnlyAgainstLikePeersUnderLikeLoad) {
  const std::string peers = diskRates("nvme1n1", 900, 0.2) + diskRates("nvme2n1", 900, 0.2);
  const auto verdict = [&](const std::string& disk) {
    return Watched().showRates(peers + diskRates("nvme3n1", 900, 0.2) + disk).verdict("SlowDisk");
  };
  EXPECT_EQ(verdict(diskRates("nvme0n1", 900, 6)), "Faulty/SlowerThanPeers");
  EXPECT_EQ(verdict(diskRates("nvme0n1", 900, 0.5)), "Healthy/Healthy");
  EXPECT_EQ(verdict(diskRates("nvme0n1", 90000, 6)), "Healthy/Healthy");
  EXPECT_EQ(verdict(diskRates("sda", 900, 6)), "Healthy/Healthy");
}

TEST(PauseStorm, TheSenderIsAtFaultAndItsVictimIsNot) {
  const auto watch = [](const char* counter, double rate) {
    Watched node;
    node.showRates(fmt::format(R"(node_ethtool_{}{{device="eth0"}} {})", counter, rate));
    return std::pair(node.verdict("PauseStorm"), node.diagnosis().health);
  };
  using Seen = std::pair<std::string, State>;
  EXPECT_EQ(watch("transmitted_prio3_pause_duration", 6e5), Seen("Faulty/Sending", State::Faulty));
  EXPECT_EQ(watch("transmitted_pause_storm_error_events", 1),
            Seen("Faulty/Sending", State::Faulty));
  EXPECT_EQ(watch("received_prio3_pause_duration", 6e5), Seen("Faulty/Paused", State::Healthy));
  EXPECT_EQ(watch("received_global_pause_duration", 2e3), Seen("Healthy/Healthy", State::Healthy));
}

TEST(MountStalled, OnOneNodeItIsThatNodesFaultAndOnManyTheTiers) {
  Watched fleet(4);
  const auto stallOn = [&](int nodes) {
    for (int i = 0; i < 4; ++i) {
      fleet.hear(fmt::format(R"(goodput_probe_stalled{{path="/data"}} {:d})", i < nodes),
                 fmt::format("n{}", i));
    }
    return fleet.pass().verdict("MountStalled");
  };
  EXPECT_EQ(stallOn(0), "Healthy/Healthy");
  EXPECT_EQ(stallOn(1), "Faulty/NoAnswer");
  EXPECT_EQ(fleet.diagnosis().health, State::Faulty);
  EXPECT_FALSE(fleet.fleet.tiers.at("tier").down);
  EXPECT_EQ(stallOn(3), "Faulty/StalledOnManyNodes");
  EXPECT_EQ(fleet.diagnosis().health, State::Healthy);
  EXPECT_TRUE(fleet.fleet.tiers.at("tier").down);
}

TEST(CustomRules, AMetricsRateOrANodesConditionCanBeAFault) {
  Watched node;
  node.customMetrics = {"evictions_total"};
  node.policy.customRules = {
      {{"Evictions", Effect::NoSchedule},
       CustomRule::Metric{"evictions_total", {{"fs", "scratch"}}, true, 0}},
      {{"Xid", Effect::NoSchedule}, CustomRule::Condition{"GpuXidError", "True"}}};
  const auto page = [](int scratch, int home) {
    return fmt::format("evictions_total{{fs=\"scratch\"}} {}\nevictions_total{{fs=\"home\"}} {}",
                       scratch, home);
  };
  EXPECT_EQ(node.show(page(7, 0)).show(page(7, 5)).verdict("Evictions"), "Healthy/Healthy");
  EXPECT_THAT(node.show(page(9, 5)).finding("Evictions").evidence, HasSubstr("0.2 a second"));
  EXPECT_EQ(node.verdict("Xid"), "absent");

  node.node.conditions = {{"GpuXidError", "True", "Xid79"}};
  EXPECT_EQ(node.show("").verdict("Xid"), "Faulty/ConditionMet");
  EXPECT_EQ(node.verdict("Evictions"), "Unknown/NoSignal");
  node.node.conditions.clear();
  EXPECT_EQ(node.pass().verdict("Xid"), "Healthy/Healthy");
}

}  // namespace
}  // namespace goodput::test
