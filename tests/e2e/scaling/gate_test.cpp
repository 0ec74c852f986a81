#include <fmt/core.h>

#include "scaling.h"

namespace goodput::fleet {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::StartsWith;
using Gate = ScalingTest;

Labels reading(const char* mbps) { return {{"goodput.dev/read-mbps", mbps}}; }

PodSpec gangMember(const std::string& job, int size) {
  return {.name = job, .annotations = {{"goodput.dev/gang-size", std::to_string(size)}}};
}

TEST_F(Gate, OnASaturatedTierHeavyReadersWaitAndLightOnesRun) {
  Operator& replica = startWithGate();
  fleet.setTier("standard", {.sharedMBps = 8000});
  applyTier("standard", 0.10, "sharedMBps: 8000");
  applyTier("fast", 4);
  addPool({.nodes = 2});
  addPool({.name = "dear", .price = 36, .tier = "fast"});
  applyAutoscaler({"h100"});
  fleet.setWorkload("hog", {.readMBps = 10'000});
  fleet.setWorkload("light", {.readMBps = 100});
  createJob({"hog"}, 2);
  ASSERT_EVENTUALLY(nodesOfJob("hog"), SizeIs(2));
  ASSERT_EVENTUALLY(resource("gpupools", "h100")["status"]["economics"]["badput"].dump(),
                    HasSubstr("RemoteStorageSlow"));
  fleet.awaitScrapes(10);

  createPod({.name = "heavy", .annotations = reading("10000")});
  ASSERT_EVENTUALLY(
      events("heavy"),
      Contains(AllOf(StartsWith("StorageBound: 1 more node in h100 would"),
                     HasSubstr("would help. It is number 1 in the queue, and starts by 20"))));
  createJob({.name = "boaster", .annotations = reading("1e12")}, 1);
  createJob({.name = "babbler", .annotations = reading("lots")}, 1);
  ASSERT_EVENTUALLY(decision("babbler"), StartsWith("Hold/StorageBound"));
  deleteJob("babbler");
  createJob({.name = "light", .annotations = reading("100"), .image = "light"}, 1);
  ASSERT_EVENTUALLY(nodesOfJob("light"), ElementsAre("h100-2"));

  // What is measured outweighs what a tenant declares.
  kubectl({"label", "pod", "heavy", "job-name=heavy"});
  resizeJob("hog", 3);
  ASSERT_EVENTUALLY(gatedPods("hog"), 1);
  kubectl({"annotate", "pods", "-l", "job-name=hog", "goodput.dev/read-mbps=1"});
  linger();
  EXPECT_EQ(gatedPods("hog") + gatedPods("heavy") + gatedPods("boaster"), 3);
  EXPECT_THAT(resizes(), ElementsAre(3));

  deleteJob("light");
  applyAutoscaler({"h100", "dear"});
  ASSERT_EVENTUALLY(nodesOfJob("hog"), ElementsAre(StartsWith("dear"), "h100-0", "h100-1"));
  ASSERT_EVENTUALLY(pod("heavy")["spec"]["nodeName"].string(), StartsWith("dear"));
  EXPECT_THAT(resizes(), ElementsAre(3));

  const auto gates = [&](const std::string& name) {
    return pod(name)["spec"]["schedulingGates"].dump();
  };
  createPod({.name = "bound", .gpus = 1, .node = "h100-2"});
  EXPECT_EQ(gates("bound"), "null");
  createPod({.name = "uncovered",
             .nodeSelector = {{"pool", "tpu"}},
             .specPatch = R"({"schedulingGates": [{"name": "example.com/queue"}]})"});
  ASSERT_EVENTUALLY(gates("uncovered"), R"([{"name":"example.com/queue"}])");

  replica.kill();
  createPod({"while-down"});
  EXPECT_EQ(gates("while-down"), "null");
}

TEST_F(Gate, AnOutageThatOutlastsMaxHoldBuysNothingAndUninstallingLiftsEveryGate) {
  startWithGate();
  applyTier("standard", 0.10);
  addPool({.nodes = 2});
  applyAutoscaler({"h100"}, R"({"maxHold": "1s", "window": "1s"})");
  createJob({"train"}, 2);
  ASSERT_EVENTUALLY(nodesOfJob("train"), SizeIs(2));
  const auto setStalled = [&](int stalled) {
    for (const std::string& node : clusterApi().nodes("h100")) {
      fleet.change(node, [&](Hardware& hardware) {
        hardware.nodeExporterLines = fmt::format(
            "goodput_probe_stalled{{path=\"/data\",source=\"nas:/data\"}} {}\n", stalled);
      });
    }
    linger();
  };

  setStalled(1);
  createJob({"next"}, 1);
  ASSERT_EVENTUALLY(decision("next"), HasSubstr("the tier standard is down"));
  linger();
  EXPECT_THAT(resizes(), IsEmpty());
  setStalled(0);
  ASSERT_EVENTUALLY(nodesOfJob("next"), SizeIs(1));

  applyAutoscaler({"h100"},
                  R"({"maxCostPerProductiveGPUHour": 1, "maxHold": "3s", "window": "1h"})");
  createJob({"patient"}, 1);
  ASSERT_EVENTUALLY(decision("patient"), Not(IsEmpty()));
  createJob({"second"}, 1);
  ASSERT_EVENTUALLY(nodesOfJob("patient"), SizeIs(1));
  linger();
  EXPECT_EQ(gatedPods("second"), 1);

  uninstall();
  EXPECT_EQ(gatedPods("second"), 0);
}

TEST_F(Gate, GangsRunWholeOrGiveTheirNodesBack) {
  startWithGate();
  applyTier("standard", 0.10);
  addPool({.cloud = {.capacity = 2, .reportsFailure = true}});
  addPool({.name = "spare", .price = 40});
  applyAutoscaler({"h100", "spare"});

  createJob(gangMember("train", 4), 3);
  ASSERT_EVENTUALLY(decision("train"), StartsWith("None/Gathering: 3 of the gang's 4 pods"));
  EXPECT_THAT(resizes(), IsEmpty());
  resizeJob("train", 4);
  ASSERT_EVENTUALLY(nodesOfJob("train"), AllOf(SizeIs(4), Each(StartsWith("spare"))));
  ASSERT_EVENTUALLY(clusterApi().replicas("h100"), 0);
  EXPECT_THAT(resizes("spare"), ElementsAre(4));
  ASSERT_EVENTUALLY(decision("h100"), StartsWith("None/ProvisioningFailed"));

  // It waits at 0% for two members that it has lost, and no price is too high for those.
  fleet.setWorkload("train", {.fraction = 0});
  fleet.awaitScrapes(12);
  kubectl({"cordon", "spare-0", "spare-1"});
  for (const char* node : {"spare-0", "spare-1"}) {
    kubectl({"delete", "pods", "--field-selector", std::string("spec.nodeName=") + node});
  }
  ASSERT_EVENTUALLY(nodesOfJob("train"), ElementsAre("spare-2", "spare-3", "spare-4", "spare-5"));
  ASSERT_EVENTUALLY(events("training"), Contains(HasSubstr("the rest of the gang runs already")));

  apply(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podgroups.scheduling.x-k8s.io
  annotations: {api-approved.kubernetes.io: "unapproved, for a test"}
spec:
  group: scheduling.x-k8s.io
  scope: Namespaced
  names: {kind: PodGroup, plural: podgroups}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
)");
  plane.awaitCrds();
  apply(
      "---\n{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: ring},"
      " spec: {minMember: 3}}");
  createJob({.name = "ring", .labels = {{"scheduling.x-k8s.io/pod-group", "ring"}}}, 2);
  ASSERT_EVENTUALLY(decision("ring"), StartsWith("None/Gathering: 2 of the gang's 3 pods"));
}

}  // namespace
}  // namespace goodput::fleet
