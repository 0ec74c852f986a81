// The queue as its users meet it: the real scheduler, the gate, Events and the plugin.
#include <fmt/core.h>

#include "../../cli/plugin.h"
#include "kube/time.h"
#include "scaling.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

class Queue : public ScalingTest {
 protected:
  /// Four nodes on premises, which are paid for and cannot become more.
  void addFixedPool() {
    applyTier("standard", 0.10);
    clusterApi().addGroup("h100", 4, Pool{}.shape(), {});
    apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  price: {nodeHourly: 32}
  storageTier: standard
  scaling: {maxNodes: 4, committedNodes: 4}
)");
  }
};

std::string limitOf(int seconds) {
  return fmt::format(R"({{"activeDeadlineSeconds": {}}})", seconds);
}

TEST_F(Queue, AStarvedGangGetsTheFreedNodesAndOnlyShortJobsBackfill) {
  startWithGate();
  addFixedPool();
  applyAutoscaler({"h100"}, R"({"maxHold": "2s"})");
  const auto on = [](const char* node) { return Labels{{"kubernetes.io/hostname", node}}; };
  for (const char* node : {"h100-0", "h100-1", "h100-2", "h100-3"}) {
    kubectl({"label", "--overwrite", "node", node, std::string("kubernetes.io/hostname=") + node});
  }
  createJob({.name = "first", .nodeSelector = on("h100-0"), .specPatch = limitOf(600)}, 1);
  createJob({.name = "second", .nodeSelector = on("h100-1"), .specPatch = limitOf(3600)}, 1);
  ASSERT_EVENTUALLY(nodesOfJob("first").size() + nodesOfJob("second").size(), 2U);
  createJob({.name = "endless", .gpus = 7}, 2);
  ASSERT_EVENTUALLY(nodesOfJob("endless"), SizeIs(2));

  createJob({.name = "gang", .annotations = {{"goodput.dev/gang-size", "2"}}}, 2);
  ASSERT_EVENTUALLY(decision("gang"), HasSubstr("Room on 2 nodes of h100 is kept for it"));
  EXPECT_THAT(decision("gang"), HasSubstr("number 1 in the queue, and starts by 20"));
  deleteJob("first");

  // The scheduler by itself would choose the empty node.
  const std::string ownAffinity = R"({"affinity": {"nodeAffinity": {
      "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
          {"matchExpressions": [{"key": "pool", "operator": "Exists"}]}]}}}})";
  createJob({.name = "plain", .gpus = 1}, 1);
  createJob({.name = "picky", .gpus = 1, .specPatch = ownAffinity}, 1);
  ASSERT_EVENTUALLY(nodesOfJob("plain"), ElementsAre(AnyOf("h100-2", "h100-3")));
  ASSERT_EVENTUALLY(nodesOfJob("picky"), ElementsAre(AnyOf("h100-2", "h100-3")));

  createJob({.name = "long", .specPatch = limitOf(7200)}, 1);
  ASSERT_EVENTUALLY(decision("long"), StartsWith("Hold/Reserved"));
  createJob({.name = "brief", .specPatch = limitOf(60)}, 1);
  ASSERT_EVENTUALLY(nodesOfJob("brief"), ElementsAre("h100-0"));
  ASSERT_EVENTUALLY(
      cli::squeezed(plugin({"queue"})),
      ContainsRegex("training pool/h100 1 Job default/gang AtMaximum [0-9ms]+ in [0-9hms]+ "
                    "training pool/h100 2 Job default/long AtMaximum"));

  deleteJob("brief");
  deleteJob("second");
  ASSERT_EVENTUALLY(nodesOfJob("gang"), ElementsAre("h100-0", "h100-1"));
  EXPECT_EQ(gatedPods("long"), 1);
}

TEST_F(Queue, HeldJobsAreToldTheirPlacesAndTimesWhichOutlastARestart) {
  Operator& replica = startWithGate();
  applyTier("standard", 0.10);
  addPool({.nodes = 2});
  applyAutoscaler({"h100"},
                  R"({"maxCostPerProductiveGPUHour": 1, "maxHold": "1h", "window": "1h"})");
  createJob({"first"}, 1);
  ASSERT_EVENTUALLY(decision("first"), HasSubstr("number 1 in the queue, and starts by"));
  createJob({"second"}, 1);
  ASSERT_EVENTUALLY(events("second"),
                    Contains(AllOf(StartsWith("AboveCeiling"),
                                   HasSubstr("number 2 in the queue, and starts by"))));
  EXPECT_THAT(kubectl({"describe", "job", "second"}), HasSubstr("number 2 in the queue"));

  const auto startsBy = [&](int index) {
    return kube::parseTime(autoscaler()["status"]["decisions"].items().at(index)["startsBy"].text())
        .value();
  };
  const auto promised = startsBy(1);
  EXPECT_EQ(promised - startsBy(0), std::chrono::hours(1));
  replica.stop();
  replica.start();
  linger();
  EXPECT_EQ(startsBy(1), promised);
  EXPECT_THAT(cli::squeezed(plugin({"queue"})),
              ContainsRegex("cost 1 Job default/first AboveCeiling .* cost 2 Job default/second"));

  applyAutoscaler({"h100"},
                  R"({"maxCostPerProductiveGPUHour": 1, "maxHold": "1s", "window": "1s"})");
  ASSERT_EVENTUALLY(nodesOfJob("second"), SizeIs(1));
}

TEST_F(Queue, APauseBuysNothingKeepsStandingHoldsAndReleasesThemIfAsked) {
  startWithGate();
  applyTier("standard", 0.10);
  addPool({.nodes = 1});
  applyAutoscaler({"h100"}, R"({"window": "1h"})");
  fleet.setWorkload("slow", {.fraction = 0.4});
  createJob({"slow"}, 1);
  ASSERT_EVENTUALLY(nodesOfJob("slow"), SizeIs(1));
  fleet.awaitScrapes(12);
  resizeJob("slow", 2);
  ASSERT_EVENTUALLY(decision("slow"), StartsWith("Hold/AboveCeiling"));

  plugin({"pause"});
  linger();
  createJob({"fast"}, 1);
  ASSERT_EVENTUALLY(decision("fast"), HasSubstr("Paused: nothing is done"));
  EXPECT_EQ(gatedPods("slow"), 1);
  plugin({"pause", "--release"});
  ASSERT_EVENTUALLY(gatedPods("slow"), 0);
  EXPECT_THAT(resizes(), IsEmpty());

  plugin({"resume"});
  ASSERT_EVENTUALLY(resizes(), Not(IsEmpty()));
}

TEST_F(Queue, AGangWhoseOtherMembersHaveSucceededGetsItsNode) {
  install();
  applyTier("standard", 0.10);
  addPool({.nodes = 1, .scaling = "maxNodes: 4"});
  const Labels gang{{"goodput.dev/gang", "ring"}, {"goodput.dev/gang-size", "3"}};
  for (const char* name : {"a", "b"}) {
    createPod({.name = name, .node = "h100-0", .annotations = gang});
    kubectl({"patch", "pod", name, "--subresource=status", "-p",
             R"({"status": {"phase": "Succeeded"}})"});
  }
  createJob({"anchor"}, 1);
  ASSERT_EVENTUALLY(nodesOfJob("anchor"), SizeIs(1));
  startOperator();
  applyAutoscaler({"h100"});
  createPod({.name = "c", .annotations = gang});
  ASSERT_EVENTUALLY(resizes(), ElementsAre(2));
}

}  // namespace
}  // namespace goodput::fleet
