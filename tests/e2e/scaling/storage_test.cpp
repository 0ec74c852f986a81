// Scaling a tier, against a real API server. The CSI driver and Fluid's controllers are stand-ins.
#include <fmt/core.h>

#include "fleet/volumes.h"
#include "scaling.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

constexpr auto kVolumeLadder = R"(volumeAttributes: {
    claim: {namespace: default, name: data},
    steps: [{className: small, sharedMBps: 2000, hourly: 1},
            {className: large, sharedMBps: 10000, hourly: 5}]})";

constexpr auto kMayScale = "permissions: {storage: true}\n";

/// Two nodes whose jobs want 8,000 MB/s of the 2,000 that there are. There is no PoolAutoscaler.
class Storage : public ScalingTest {
 protected:
  void starve(const std::string& specPatch = "{}") {
    fleet.setTier("disks", {.sharedMBps = 2000});
    fleet.setWorkload("train", {.readMBps = 4000});
    addPool({.nodes = 2, .tier = "disks"});
    createJob({.name = "train", .specPatch = specPatch}, 2);
  }

  void applyLadder(std::string_view ladder, std::string_view timers = "changeEvery: 3s",
                   std::string_view mode = "Enforce") const {
    apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {{name: disks}}
spec:
  price: {{}}
  traffic: {{interfaces: [eth1]}}
  scaling: {{mode: {}, window: 2s, unneededFor: 2s, {}, {}}}
)",
                      mode, timers, ladder));
  }

  json::Document tier() { return resource("storagetiers", "disks"); }
  std::string ready() { return condition(tier(), "ScalingReady"); }
  std::string verdict() {
    const auto stored = tier();
    const auto decision = stored["status"]["decision"];
    return fmt::format("{}/{}: {}", decision["action"].text(), decision["reason"].text(),
                       decision["message"].text());
  }
};

class Claims : public Storage {
 protected:
  void SetUp() override {
    if (!servesVolumeAttributesClasses(plane)) GTEST_SKIP() << "needs Kubernetes 1.34";
  }
};

TEST_F(Claims, AStepIsShownThenBoughtMeasuredBilledAndGivenBack) {
  install("{}");
  Operator& replica = startOperator();
  const Volume volume(plane, {.classes = {"small", "large"}});
  starve();
  applyLadder(kVolumeLadder, "changeEvery: 3s", "Observe");
  ASSERT_EVENTUALLY(verdict(),
                    AllOf(StartsWith("ScaleUp/Pays"), HasSubstr("8,000 MB/s more cost 4.00")));
  EXPECT_THAT(plugin({"status"}),
              AllOf(HasSubstr("ScaleUp: Pays"), HasSubstr("Job default/train")));
  EXPECT_THAT(plugin({"explain", "job/train"}), HasSubstr("Tier disks"));
  EXPECT_THAT(plugin({"report", "-o", "-"}), HasSubstr("Its heaviest readers: Job default/train"));

  applyLadder(kVolumeLadder);
  install(kAllPermissions);
  ASSERT_EVENTUALLY(ready(), AllOf(StartsWith("False"), HasSubstr("permissions.storage")));
  linger();
  EXPECT_EQ(volume.asked(), "small");
  install(kMayScale);
  ASSERT_EVENTUALLY(volume.asked(), "large");

  replica.restart();
  ASSERT_EVENTUALLY(verdict(), StartsWith("ScaleUp/Changing"));
  fleet.setTier("disks", {.sharedMBps = 10'000});
  volume.finishChange();
  ASSERT_EVENTUALLY(tier()["status"]["lastChange"]["result"].string(), "Confirmed");
  EXPECT_EQ(tier()["status"]["sharedMBps"].number(), 10'000);
  EXPECT_NEAR(*tier()["status"]["lastChange"]["expectedMBps"].number(), 8000, 1500);
  ASSERT_EVENTUALLY(resource("gpupools", "h100")["status"]["economics"]["hourlyCost"].number(),
                    Optional(DoubleNear(2 * 32 + 5, 0.01)));
  EXPECT_THAT(plugin({"explain", "tier/disks"}), HasSubstr("From small to large"));
  EXPECT_THAT(replica.fetch("/metrics"),
              HasSubstr("goodput_tier_step_hourly_cost{tier=\"disks\"} 5"));

  deleteJob("train");
  ASSERT_EVENTUALLY(volume.asked(), "small");
  EXPECT_THAT(events("disks"), Contains(HasSubstr("goes from small to large")));
}

TEST_F(Claims, EachThingInTheWayIsNamed) {
  install(kMayScale);
  startOperator();
  starve();
  applyLadder(kVolumeLadder, "changeEvery: 1h");
  ASSERT_EVENTUALLY(ready(), StartsWith("False/ClaimNotFound"));

  const Volume volume(plane, {.classes = {"small"}});
  ASSERT_EVENTUALLY(ready(), AllOf(StartsWith("False/ClassNotFound"), HasSubstr("large")));
  ASSERT_EVENTUALLY(verdict(), StartsWith("Hold/AtMaximum"));

  const Volume other(plane, {.name = "other", .classes = {"large"}});
  ASSERT_EVENTUALLY(volume.asked(), "large");
  volume.refuseChange("too much for this disk");
  ASSERT_EVENTUALLY(volume.asked(), "small");
  ASSERT_EVENTUALLY(ready(), AllOf(StartsWith("False/ChangeInfeasible"), HasSubstr("too much")));
  EXPECT_TRUE(tier()["status"]["nextChange"]);
  EXPECT_THAT(test::run({test::program("kubectl-goodput"), "doctor"}, {},
                        {{"KUBECONFIG", plane.kubeconfig()}})
                  .out,
              HasSubstr("StorageTier disks: ChangeInfeasible"));
}

TEST_F(Claims, APersonsChangeStands) {
  install(kMayScale);
  startOperator();
  const Volume volume(plane, {.classes = {"large", "small"}});
  starve();
  fleet.setTier("disks", {.sharedMBps = 10'000});
  applyLadder(kVolumeLadder, "changeEvery: 1h");
  ASSERT_EVENTUALLY(verdict(), StartsWith("None/Sufficient"));

  volume.ask("small");
  fleet.setTier("disks", {.sharedMBps = 2000});
  volume.finishChange();
  ASSERT_EVENTUALLY(verdict(), StartsWith("Hold/TooSoon"));
  EXPECT_THAT(ready(), StartsWith("False/ChangedByOthers"));
  EXPECT_EQ(volume.asked(), "small");
}

TEST_F(Storage, APodOnAnotherTiersClaimIsNotHeldForItsPools) {
  startWithGate();
  applyTier("disks", 0.1, "sharedMBps: 2000");
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: fast}
spec: {price: {}, volumes: {storageClasses: [hyperdisk-ml]}}
)");
  const Volume volume(plane, {.storageClass = "hyperdisk-ml"});
  applyAutoscaler({"h100"});
  starve();
  ASSERT_EVENTUALLY(condition(tier(), "Saturated"), StartsWith("True"));
  linger();

  createJob({.name = "on-disks"}, 1);
  ASSERT_EVENTUALLY(decision("on-disks"), StartsWith("Hold/StorageBound"));
  createJob({.name = "on-fast", .specPatch = volume.mount()}, 1);
  ASSERT_EVENTUALLY(nodesOfJob("on-fast"), SizeIs(1));
  ASSERT_EVENTUALLY(resource("storagetiers", "fast")["status"]["nodes"].integer(), 1);
  EXPECT_EQ(gatedPods("on-disks"), 1);
}

TEST_F(Storage, ASharesTeamIsFoundByItsNamespacesLabels) {
  install();
  startOperator();
  kubectl({"label", "namespace", "default", "team=research"});
  applyTier("disks", 0.1, "sharedMBps: 2000");
  kubectl({"patch", "storagetier/disks", "--type=merge", "-p", R"({"spec": {"shares": [
    {"name": "research", "namespaceSelector": {"matchLabels": {"team": "research"}}}]}})"});
  starve();
  ASSERT_EVENTUALLY(tier()["status"]["shares"].dump(), HasSubstr(R"("name":"research")"));
}

struct NoClasses : ClusterTest {
  NoClasses()
      : ClusterTest({.apiServerFlags = {
                         "--runtime-config=storage.k8s.io/v1/volumeattributesclasses=false"}}) {}
};

TEST_F(NoClasses, AClusterWithoutTheApiSaysSo) {
  install(kMayScale);
  const Operator& replica = startOperator();
  apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {{name: disks}}
spec: {{price: {{}}, scaling: {{mode: Enforce, {}}}}}
)",
                    kVolumeLadder));
  ASSERT_EVENTUALLY(condition(resource("storagetiers", "disks"), "ScalingReady"),
                    StartsWith("False/APIMissing"));
  EXPECT_THAT(replica.log(), Not(HasSubstr("error")));
}

class Fluid : public Storage {
 protected:
  void SetUp() override { SKIP_WITHOUT_SHARED_DATA(); }

  void installFluid() const {
    for (const std::string plural : {"alluxioruntimes", "dataloads", "datasets"}) {
      kubectl({"create", "-f", *test::sharedData("crds/data.fluid.io_" + plural + ".yaml")});
    }
    plane.awaitCrds();
  }

  void setStatus(const std::string& object, const std::string& status) const {
    kubectl({"patch", object, "--subresource=status", "--type=merge", "-p",
             fmt::format(R"({{"status": {{{}}}}})", status)});
  }

  void startWorkers(int workers) {
    fleet.setTier("disks", {.sharedMBps = 2000.0 * workers});
    setStatus("alluxioruntime/data", fmt::format(R"(
      "currentWorkerNumberScheduled": {0}, "desiredWorkerNumberScheduled": {0},
      "workerNumberReady": {0}, "workerPhase": "Ready", "currentFuseNumberScheduled": 0,
      "desiredFuseNumberScheduled": 0, "fuseNumberReady": 0, "fusePhase": "Ready",
      "currentMasterNumberScheduled": 1, "desiredMasterNumberScheduled": 1, "masterNumberReady": 1,
      "masterPhase": "Ready", "valueFile": "values")",
                                                 workers));
  }

  int askedWorkers() const {
    return std::stoi(kubectl({"get", "alluxioruntime/data", "-o=jsonpath={.spec.replicas}"}));
  }
};

TEST_F(Fluid, ACacheGrowsForItsReadersAndShrinksAfterThem) {
  install(kMayScale);
  startOperator();
  starve();
  applyLadder(R"(replicas: {max: 8, refill: 1s, perReplica: {sharedMBps: 2000, hourly: 1},
    scaleTargetRef: {apiVersion: data.fluid.io/v1alpha1, kind: AlluxioRuntime, namespace: default,
                     name: data}})");
  ASSERT_EVENTUALLY(ready(), StartsWith("False/APIMissing"));
  installFluid();
  ASSERT_EVENTUALLY(ready(), StartsWith("False/TargetNotFound"));
  apply(R"(
apiVersion: data.fluid.io/v1alpha1
kind: AlluxioRuntime
metadata: {name: data}
spec: {replicas: 1}
)");
  startWorkers(1);

  ASSERT_EVENTUALLY(askedWorkers(), AllOf(Ge(4), Le(5)));
  startWorkers(askedWorkers());
  ASSERT_EVENTUALLY(tier()["status"]["lastChange"]["result"].string(), "Confirmed");
  deleteJob("train");
  ASSERT_EVENTUALLY(askedWorkers(), Lt(4));
}

TEST_F(Fluid, AColdDatasetIsLoadedBeforeItsJobsNodeIsBought) {
  installFluid();
  startWithGate();
  install("{permissions: {scale: true, storage: true}, admission: {enabled: true}}");
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: disks}
spec: {price: {}, volumes: {storageClasses: [fluid]}, preload: {sourceMBps: 100}}
---
apiVersion: data.fluid.io/v1alpha1
kind: Dataset
metadata: {name: data}
spec: {mounts: [{mountPoint: "s3://bucket/imagenet", name: imagenet}]}
)");
  const auto cache = [&](const char* cached) {
    setStatus("dataset/data", fmt::format(R"("conditions": [], "ufsTotal": "1.00TiB",
      "cacheStates": {{"cached": "{}", "cacheCapacity": "2.00TiB"}})",
                                          cached));
  };
  cache("0.00B");
  const Volume volume(plane, {.storageClass = "fluid"});
  addPool({.tier = "disks"});
  applyAutoscaler({"h100"});
  linger();
  createJob(
      {.name = "train", .specPatch = R"({"schedulingGates": [{"name": "goodput.dev/admission"}],
    "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]})"},
      1);

  ASSERT_EVENTUALLY(kubectl({"get", "dataloads", "-o=jsonpath={.items[*].spec.dataset.name}"}),
                    "data");
  ASSERT_EVENTUALLY(decision("train"), StartsWith("Hold/LoadingData"));
  EXPECT_THAT(resizes(), IsEmpty());
  cache("1020.00GiB");
  ASSERT_EVENTUALLY(nodesOfJob("train"), SizeIs(1));
  EXPECT_THAT(
      kubectl({"get", "pods", "-l=job-name=train", "-o=jsonpath={.items[0].spec.affinity}"}),
      HasSubstr("fluid.io/s-default-data"));
}

}  // namespace
}  // namespace goodput::fleet
