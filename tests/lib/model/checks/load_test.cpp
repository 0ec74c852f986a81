// The checks that only explain a loss: for each, a page that fires it and a look-alike.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "watched.h"

namespace goodput::test {
namespace {

std::string verdictAt(std::string_view check, std::string_view rates) {
  return Watched().showRates(rates).verdict(check);
}

std::string disk(double reads, double kibibytes, double milliseconds) {
  return fmt::format(R"(node_disk_reads_completed_total{{device="nvme0n1"}} {}
node_disk_read_bytes_total{{device="nvme0n1"}} {}
node_disk_read_time_seconds_total{{device="nvme0n1"}} {wait}
node_disk_io_time_weighted_seconds_total{{device="nvme0n1"}} {wait}
node_disk_io_time_seconds_total{{device="nvme0n1"}} 0.99
)",
                     reads, reads * kibibytes * 1024,
                     fmt::arg("wait", reads * milliseconds / 1000));
}

std::string cpus(std::string_view mode, double worth) {
  return fmt::format("node_cpu_seconds_total{{cpu=\"0\",mode=\"{}\"}} {}\n", mode, worth);
}

std::string received(double megabytes, std::string_view interface = "eth1") {
  return fmt::format("node_network_receive_bytes_total{{device=\"{}\"}} {}\n", interface,
                     megabytes * 1e6);
}

Shared<Pod> gpuPod(Time started, Hints hints = {}) {
  Pod pod{.meta = {"train", "default"}, .declared = std::make_shared<Hints>(std::move(hints))};
  pod.node = "n0";
  pod.started = started;
  pod.requests.add("nvidia.com/gpu", 8);
  return std::make_shared<Pod>(pod);
}

TEST(RemoteStorageSlow, ATierIsFullWhenItsNodesTogetherReachItsBandwidth) {
  Watched fleet(3);
  fleet.tier.sharedMBps = 1000;
  fleet.tier.traffic.interfaces = {"eth1"};
  double total = 0;
  const auto eachOfTwoReads = [&](double megabytes) {
    total += megabytes * toSeconds(Watched::interval);
    for (const char* node : {"n0", "n1"})
      fleet.hear(received(total) + received(9 * total, "ib0"), node);
    return fleet.hear(received(0), "n2").pass().verdict("RemoteStorageSlow");
  };
  eachOfTwoReads(0);
  EXPECT_EQ(eachOfTwoReads(430), "Healthy/Healthy");
  EXPECT_EQ(eachOfTwoReads(500), "Faulty/TierBandwidthUsedUp");
  EXPECT_EQ(fleet.verdict("RemoteStorageSlow", "n2"), "Healthy/Healthy");
  EXPECT_EQ(eachOfTwoReads(430), "Faulty/TierBandwidthUsedUp") << "noise must not toggle it";
  EXPECT_EQ(eachOfTwoReads(300), "Healthy/Healthy");
}

TEST(RemoteStorageSlow, ANodeCanUseUpItsOwnBandwidth) {
  Watched node;
  node.tier.perNodeMBps = 1000;
  node.showRates(received(990) + received(990, "bond0") + received(990, "veth12"));
  EXPECT_EQ(node.verdict("RemoteStorageSlow"), "Faulty/NodeBandwidthUsedUp");
  EXPECT_DOUBLE_EQ(*node.diagnosis().readMBps, 990);
}

TEST(RemoteStorageSlow, AnAgentBesideAnExporterDoublesNoCount) {
  Watched node;
  for (const double total : {0, 4000}) {
    node.hear(received(total), "n0", "agent").hear(received(total), "n0", "node").pass();
  }
  EXPECT_DOUBLE_EQ(*node.diagnosis().readMBps, 400);
}

TEST(RemoteStorageSlow, SlowNfsReadsCountAndSlowLocksDoNot) {
  const auto nfs = [](const char* operation, double milliseconds) {
    return fmt::format(
        R"(node_mountstats_nfs_operations_requests_total{{export="a:/x",operation="{0}"}} 100
node_mountstats_nfs_operations_request_time_seconds_total{{export="a:/x",operation="{0}"}} {1}
)",
        operation, milliseconds / 10);
  };
  EXPECT_EQ(verdictAt("RemoteStorageSlow", nfs("READ", 120)), "Faulty/SlowReads");
  EXPECT_EQ(verdictAt("RemoteStorageSlow", nfs("READ", 3) + nfs("LOCK", 900)), "Healthy/Healthy");
}

TEST(RemoteStorageSlow, ASlowDiskCountsOnlyIfItIsAcrossANetwork) {
  const auto over = [](const char* transport) {
    return disk(100, 512, 40) +
           fmt::format(R"(=goodput_disk_info{{device="nvme0n1",transport="{}"}} 1)", transport);
  };
  EXPECT_EQ(verdictAt("RemoteStorageSlow", over("tcp")), "Faulty/SlowReads");
  EXPECT_EQ(verdictAt("RemoteStorageSlow", over("pcie")), "absent");
}

std::string gcsfuse(int hits, int misses) {
  return fmt::format(R"(file_cache_read_count{{cache_hit="true",read_type="Sequential"}} {}
file_cache_read_count{{cache_hit="false",read_type="Sequential"}} {}
gcs_download_bytes_count{{read_type="Sequential"}} 2e8
fs_ops_latency_count{{fs_op="ReadFile"}} 100
fs_ops_latency_sum{{fs_op="ReadFile"}} {})",
                     hits, misses, misses * 200e3);
}

TEST(ColdCache, AFillingCacheIsTheRootOfItsSlowReads) {
  EXPECT_EQ(Watched().showRates(gcsfuse(5, 95)).diagnosis().rootCause()->check, "ColdCache");
  EXPECT_EQ(verdictAt("ColdCache", gcsfuse(95, 5)), "Healthy/Healthy");
}

TEST(ColdCache, ACacheThatStillMissesAfterHoursIsSlowStorage) {
  Watched node;
  node.pods = {gpuPod(node.now - 5h)};
  EXPECT_EQ(node.showRates(gcsfuse(5, 95)).verdict("ColdCache"), "Healthy/NotFilling");
  EXPECT_EQ(node.finding("RemoteStorageSlow").evidence, "gcsfuse: 190 ms a read");
}

TEST(DirtyThrottle, ACheckpointsBurstIsNoCauseUntilItStays) {
  Watched node;
  const auto dirty = [&](int pages) {
    node.show(fmt::format(R"(node_vmstat_nr_dirty {}
node_vmstat_nr_writeback 100
node_vmstat_nr_dirty_background_threshold 1000
node_vmstat_nr_dirty_threshold 2000)",
                          pages));
    return node.verdict("DirtyThrottle");
  };
  EXPECT_EQ(dirty(1100), "Healthy/Healthy");
  EXPECT_EQ(dirty(1400), "Healthy/Burst");
  EXPECT_EQ(dirty(1400), "Faulty/WritersThrottled");
  EXPECT_EQ(dirty(200), "Healthy/Healthy");
}

TEST(SmallReads, TheyMustBeBothManyAndSmall) {
  EXPECT_EQ(verdictAt("SmallReads", disk(30000, 4, 0.1)), "Faulty/SmallReads");
  EXPECT_EQ(verdictAt("SmallReads", disk(30000, 128, 0.1)), "Healthy/Healthy");
  EXPECT_EQ(verdictAt("SmallReads", disk(50, 4, 0.1)), "Healthy/Healthy");
}

TEST(IoSaturated, WaitingTasksAndADeepQueueLowerTheBarForSlowReads) {
  const std::string pressure = "node_pressure_io_waiting_seconds_total 0.97\n";
  EXPECT_EQ(verdictAt("IoSaturated", pressure + disk(3000, 512, 3)), "Faulty/QueueDeep");
  EXPECT_EQ(verdictAt("IoSaturated", cpus("iowait", 30) + cpus("idle", 190) + disk(3000, 512, 3)),
            "Faulty/QueueDeep");
  EXPECT_EQ(verdictAt("IoSaturated", cpus("iowait", 0.01) + disk(3000, 512, 3)), "Healthy/Healthy");
  EXPECT_EQ(verdictAt("IoSaturated", pressure + disk(300, 512, 3)), "Healthy/Healthy");
}

TEST(IoSaturated, AThrottledDriveShowsWhateverReadsIt) {
  const std::string calm = "node_pressure_io_waiting_seconds_total 0\n" + cpus("iowait", 0);
  EXPECT_EQ(verdictAt("IoSaturated", calm + disk(32, 128, 250)), "Faulty/QueueDeep") << "libaio";
  EXPECT_EQ(verdictAt("IoSaturated", disk(8, 128, 250)), "Faulty/SlowReads") << "a short queue";
  EXPECT_EQ(
      verdictAt("IoSaturated", "node_pressure_io_waiting_seconds_total 0.71\n" + disk(100, 128, 9)),
      "Faulty/SlowReads")
      << "one buffered reader";
  EXPECT_EQ(verdictAt("IoSaturated", calm + disk(2, 4, 30)), "Healthy/Healthy") << "a rare read";
}

TEST(IoSaturated, NeitherIoUringNorAnNvmeAtFullUtilisationIsSaturation) {
  const std::string waiting =
      "node_pressure_io_waiting_seconds_total 0.97\n" + cpus("iowait", 0.98);
  EXPECT_EQ(
      verdictAt("IoSaturated", waiting + R"(node_disk_io_time_seconds_total{device="sda"} 0.0005)"),
      "Healthy/Healthy");
  EXPECT_EQ(verdictAt("IoSaturated", waiting + disk(1000, 128, 0.1)), "Healthy/Healthy");
}

TEST(IoSaturated, ARebuildingArrayExplainsTheSaturatedDiskUnderIt) {
  Watched node;
  node.showRates(cpus("iowait", 30) + disk(3000, 512, 20) +
                 R"(=node_md_disks{device="md0",state="active"} 3
=node_md_disks_required{device="md0"} 4)");
  EXPECT_EQ(node.verdict("IoSaturated"), "Faulty/QueueDeep");
  EXPECT_EQ(node.diagnosis().rootCause()->check, "RaidDegraded");
}

TEST(TailLatency, ItIsJudgedAgainstTheStepWhereOneIsDeclared) {
  const auto tail = [](double seconds, std::optional<double> step) {
    Watched node;
    node.pods = {gpuPod(node.now, {.stepSeconds = step})};
    node.show(fmt::format(R"(goodput_probe_read_latency_seconds{{path="/d",quantile="0.99"}} {})",
                          seconds));
    return node.verdict("TailLatency");
  };
  EXPECT_EQ(tail(0.3, {}), "Faulty/SlowTail");
  EXPECT_EQ(tail(0.3, 2), "Healthy/Healthy");
  EXPECT_EQ(tail(0.05, {}), "Healthy/Healthy");
  EXPECT_EQ(tail(0.05, 0.02), "Faulty/SlowTail");
}

TEST(StackBound, TheKernelMustBeBusyWhileTheDeviceIsNot) {
  const std::string kernel = cpus("system", 20) + cpus("softirq", 8);
  EXPECT_EQ(verdictAt("StackBound", kernel + cpus("user", 10) + disk(1500, 128, 0.1)),
            "Faulty/KernelBusy");
  EXPECT_EQ(verdictAt("StackBound", kernel + cpus("user", 150) + disk(1500, 128, 0.1)),
            "Healthy/Healthy");
  EXPECT_EQ(verdictAt("StackBound", kernel + cpus("user", 10) + disk(1500, 128, 20)),
            "Healthy/Healthy");
}

TEST(CopyBound, AFullLinkCountsAndMemoryTrafficOnTheCardDoesNot) {
  const auto gpu = [](double gigabytes) {
    return fmt::format(R"(=DCGM_FI_PROF_PCIE_RX_BYTES{{UUID="a",modelName="NVIDIA A100-SXM4"}} {}
=DCGM_FI_DEV_MEM_COPY_UTIL{{UUID="a"}} 95)",
                       gigabytes * 1e9);
  };
  EXPECT_EQ(verdictAt("CopyBound", gpu(25)), "Faulty/LinkFull");
  EXPECT_EQ(verdictAt("CopyBound", gpu(3)), "Healthy/Healthy");
}

TEST(CopyBound, WhatAJobSaysOfItselfNeverMakesItsNodeFaulty) {
  Watched node;
  node.policy.rules = {{"CopyBound", Effect::NoSchedule}};
  node.pods = {gpuPod(node.now)};
  node.podSamples["default/train"] = {.copyShare = 0.1};
  EXPECT_EQ(node.pass().verdict("CopyBound"), "Healthy/Healthy");
  node.podSamples["default/train"] = {.copyShare = 0.4};
  EXPECT_EQ(node.pass().verdict("CopyBound"), "Faulty/Copying");
  EXPECT_NE(node.diagnosis().health, State::Faulty);
}

}  // namespace
}  // namespace goodput::test
