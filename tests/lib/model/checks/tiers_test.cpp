// Whose traffic a node's reads are, and who pays for a tier.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "model/checks/reads.h"
#include "watched.h"

namespace goodput::test {
namespace {

using namespace ::testing;

/// A node with one GPU at this utilisation and power, whose interface receives 1,000 MB/s.
Watched& exchanging(Watched& node, int percent, int watts) {
  Pod pod{.meta = {"train", "default"}, .node = "n0"};
  pod.requests.add("nvidia.com/gpu", 1);
  node.pods = {std::make_shared<Pod>(pod)};
  node.tier.sharedMBps = 1000;
  return node.showRates(fmt::format(R"(node_network_receive_bytes_total{{device="eth1"}} 1e9
=DCGM_FI_DEV_GPU_UTIL{{gpu="0",modelName="NVIDIA H100 80GB HBM3"}} {}
=DCGM_FI_DEV_POWER_USAGE{{gpu="0",modelName="NVIDIA H100 80GB HBM3"}} {})",
                                    percent, watts));
}

TEST(GuessedTraffic, FillsATierOnlyWhileSomebodyStarves) {
  Watched fed, starved, declared;
  EXPECT_FALSE(exchanging(fed, 95, 450).fleet.tiers.at("tier").saturated);
  EXPECT_TRUE(fed.fleet.tiers.at("tier").doubtful);
  EXPECT_TRUE(exchanging(starved, 95, 250).fleet.tiers.at("tier").saturated);
  declared.tier.traffic.interfaces = {"eth1"};
  EXPECT_TRUE(exchanging(declared, 95, 450).fleet.tiers.at("tier").saturated);
}

/// Two nodes at 32.00 in a pool on `bucket`.
struct TwoTiers : Test {
  TwoTiers() {
    for (const char* name : {"a", "b"})
      cluster.nodes.push_back(std::make_shared<Node>(Node{{name}}));
    cluster.pools = {
        std::make_shared<Pool>(Pool{.meta = {"pool"}, .nodeHourly = 32, .storageTier = "bucket"})};
  }

  Fleet with(const std::vector<std::vector<VolumeSource>>& podsOnA) {
    List<Pod> pods;
    for (const auto& volumes : podsOnA) {
      Pod pod{.constrained = std::make_shared<Constraints>(Constraints{.inlineVolumes = volumes}),
              .node = "a"};
      pod.requests.add("nvidia.com/gpu", 4);
      pods.push_back(std::make_shared<Pod>(pod));
    }
    cluster.pods = pods;
    cluster.tiers = {std::make_shared<Tier>(Tier{{"bucket"}}), std::make_shared<Tier>(filer)};
    return resolve(cluster);
  }

  Cluster cluster;
  Tier filer{
      .meta = {"filer"}, .fixedHourly = 2, .volumes = {.nfsServers = {"filer"}}, .stepHourly = 8};
  VolumeSource onFiler{.nfsServer = "filer"};
};

TEST_F(TwoTiers, EachMountCountsOnceForItsOwnTier) {
  const Sample sample{.mounts = {{.name = "filer:/data", .readBytesPerSecond = 300e6},
                                 {.name = "/bucket", .readBytesPerSecond = 50e6}}};
  const auto read = [](const char* tier, double mbps) {
    return AllOf(::testing::Field(&TierRead::tier, tier), ::testing::Field(&TierRead::mbps, mbps));
  };
  EXPECT_THAT(tierReads(sample, with({{onFiler}, {}}).members[0]),
              ElementsAre(read("bucket", 50), read("filer", 300)));
  EXPECT_THAT(tierReads(sample, with({{onFiler}}).members[0]),
              ElementsAre(read("bucket", 0), read("filer", 300)));
}

TEST_F(TwoTiers, ABlockVolumeWithNoTrafficTakesNeitherThePoolsMountNorItsHang) {
  filer.volumes = {.storageClasses = {"disks"}};
  const Sample sample{.disks = {{.name = "nvme0n2", .readBytesPerSecond = 900e6}},
                      .mounts = {{.name = "/bucket", .stalled = 1, .readBytesPerSecond = 50e6}}};
  const VolumeSource onDisk{.storageClass = "disks"};
  const auto shared = tierReads(sample, with({{onDisk}, {}}).members[0]);
  EXPECT_THAT(shared, ElementsAre(FieldsAre("bucket", 50, false, true),
                                  FieldsAre("filer", 900, true, false)));
  EXPECT_THAT(
      tierReads(sample, with({{onDisk}}).members[0]),
      ElementsAre(FieldsAre("bucket", 0, false, true), FieldsAre("filer", 900, true, false)));
}

TEST_F(TwoTiers, AStepIsBilledToItsReadersOrElseToAll) {
  const Fleet read = with({{onFiler}});
  EXPECT_EQ(read.members[0].hourlyPrice, 42);
  EXPECT_EQ(read.members[1].hourlyPrice, 32);
  const Fleet unread = with({});
  EXPECT_EQ(unread.members[0].hourlyPrice, 37);
  EXPECT_EQ(unread.members[1].hourlyPrice, 37);
}

}  // namespace
}  // namespace goodput::test
