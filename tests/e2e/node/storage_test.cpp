// Buying bandwidth for a Job that really starves. Only the CSI driver is a stand-in.
#include <fmt/core.h>

#include "fixture.h"
#include "fleet/volumes.h"

namespace goodput::node {
namespace {

using namespace testing;

/// The Job wants 1.3 MB/s.
constexpr auto kTier = R"(
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: disk}
spec:
  price: {}
  traffic: {devices: [nvme2n1]}
  volumes: {storageClasses: [disks]}
  scaling:
    mode: Enforce
    window: 6s
    changeEvery: 10s
    unneededFor: 10s
    volumeAttributes:
      claim: {namespace: default, name: data}
      steps:
        - {className: slow, sharedMBps: 0.52, hourly: 1}
        - {className: fast, sharedMBps: 4, hourly: 8}
)";

struct Storage : NodeTest {
  static double stepsPerSecond() {
    const Timing first = timing();
    const Timing last = awaited([] { return timing(); },
                                Field(&Timing::elapsedSeconds, Ge(first.elapsedSeconds + 10)));
    return (last.steps - first.steps) / (last.elapsedSeconds - first.elapsedSeconds);
  }
};

TEST_F(Storage, AStarvingJobGetsAFasterClassWhichIsGivenBackWhenItEnds) {
  if (!fleet::servesVolumeAttributesClasses(bed().plane())) GTEST_SKIP() << "needs Kubernetes 1.34";
  install("{interval: 2s, replicas: 1, permissions: {storage: true}}");
  const fleet::Volume volume(bed().plane(), {.classes = {"slow", "fast"}, .path = "/mnt/drive"});
  machine().limitReads(Bed::kDrive, 512 << 10);
  applyPool();
  start({.claim = "data"});
  const double starved = stepsPerSecond();

  apply(kTier);
  ASSERT_EVENTUALLY(volume.asked(), "fast");
  machine().limitReads(Bed::kDrive, 4'000'000);
  volume.finishChange();
  const auto result = [] {
    return resource("storagetiers", "disk")["status"]["lastChange"]["result"].string();
  };
  ASSERT_EVENTUALLY(result(), "Confirmed");
  const double fed = stepsPerSecond();
  fmt::print("The Job took {:.2f} steps a second, and then {:.2f}\n", starved, fed);
  EXPECT_GT(fed, 1.8 * starved);

  kubectl({"delete", "job/train", "--cascade=foreground"});
  ASSERT_EVENTUALLY(volume.asked(), "slow");
  kubectl({"delete", "pvc/data", "pv/data", "--wait=false"});
}

}  // namespace
}  // namespace goodput::node
