#include "world.h"

namespace goodput::model::scaling {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class Shape : public World {
 protected:
  NodeShape& declared() { return *pools[0].scaling->shape; }
};

Constraints selecting(const std::string& key, const std::string& value) {
  return {{{{{{key, Requirement::Operator::In, {value}}}}}}};
}

TEST_F(Shape, AnUnhealthyGpuIsNotCopiedToTheNextNode) {
  pools[0].scaling->shape.reset();
  addNodes(1);
  node("h100-0").capacity.add("nvidia.com/gpu", 8);
  node("h100-0").allocatable.add("nvidia.com/gpu", -1);
  submit({"train"});
  step();
  EXPECT_THAT(resizes, ElementsAre(2));
}

TEST_F(Shape, NorIsOneThatHasVanished) {
  addNodes(1);
  node("h100-0").allocatable.add("nvidia.com/gpu", -1);
  submit({"train"});
  step();
  EXPECT_THAT(resizes, ElementsAre(2));
}

TEST_F(Shape, TheLastNodesMaintenanceTaintDoesNotStrandThePoolAtZero) {
  pools[0].scaling->shape.reset();
  addNodes(2);
  for (Node& each : nodes) each.taints = {{"example.com/maintenance"}};
  run(15min);
  restart();
  submit({"train"});
  run(10min);
  EXPECT_THAT(resizes, ElementsAre(0, 1));
  EXPECT_THAT(nodesOf("train"), SizeIs(1));
}

TEST_F(Shape, ATaintThatMarksOutGpuNodesOutlastsThem) {
  pools[0].scaling->shape.reset();
  addNodes(1);
  node("h100-0").taints = {{"dedicated", "ml"}};
  establish({.name = "train", .edit = constrain({.tolerations = {{"dedicated"}}})});
  finish("train");
  run(15min);
  submit({"intruder"});
  step();
  EXPECT_THAT(resizes, ElementsAre(0));
  EXPECT_THAT(decision("intruder").message,
              HasSubstr("in h100, it does not tolerate the taint dedicated"));
}

TEST_F(Shape, ALoneNodesTaintCountsAsSoonAsANewNodeHasItToo) {
  addNodes(1);
  establish({"anchor"});
  node("h100-0").taints = {{"team", "vision"}};
  onBoot = [](Node& node) { node.taints = {{"team", "vision"}}; };
  addPool("dear", 36, "slow");
  submit({.name = "train", .gated = true});
  run(9min);
  onBoot = {};
  run(9min);
  EXPECT_THAT(nodesOf("train"), ElementsAre("dear-0"));
}

TEST_F(Shape, ATaintThatNeverLeavesNewNodesCostsOne) {
  for (const bool gated : {false, true}) {
    resizes.clear();
    addNodes(1);
    establish({"anchor"});
    onBoot = [](Node& node) {
      node.taints.push_back({"ebs.csi.aws.com/agent-not-ready", "", Effect::NoExecute});
    };
    const std::string job = gated ? "gated" : "plain";
    submit({.name = job, .gated = gated});
    run(24min);
    EXPECT_EQ(verdict(job), "Hold/NewNodeDidNotHelp");
    EXPECT_THAT(decision(job).message, HasSubstr("the taint ebs.csi.aws.com/agent-not-ready"));
    run(2h);
    EXPECT_THAT(resizes, SizeIs(2)) << "one node is bought, and given back";
    finish(job);
    onBoot = {};
  }
}

TEST_F(Shape, OneBadNodeAmongThoseOfAGangIsReplaced) {
  onBoot = [](Node& node) {
    if (node.meta.name == "h100-0") node.allocatable.add("nvidia.com/gpu", -1);
  };
  submit({.name = "train", .pods = 4, .gated = true, .gang = 4});
  run(18min);
  EXPECT_THAT(nodesOf("train"), ElementsAre("h100-1", "h100-2", "h100-3", "h100-4"));
}

TEST_F(Shape, ADeviceThatNewNodesLackCostsOne) {
  pools[0].scaling->shape.reset();
  addNodes(1);
  node("h100-0").allocatable.add("rdma/ib", 1);
  const Job job{.name = "train", .edit = [](Pod& pod) { pod.requests.add("rdma/ib", 1); }};
  establish(job);
  submit(job);
  run(2h);
  EXPECT_THAT(resizes, ElementsAre(2, 1));
}

TEST_F(Shape, APodThatToleratesAFurtherTaintStartsAtOnce) {
  onBoot = [](Node& node) { node.taints.push_back({"dedicated"}); };
  submit({.name = "train", .gated = true, .edit = constrain({.tolerations = {{"dedicated"}}})});
  run(9min);
  EXPECT_THAT(nodesOf("train"), SizeIs(1));
}

TEST_F(Shape, ALabelThatComesLateIsWaitedFor) {
  const Labels whole{{"pool", "h100"}, {"nvidia.com/gpu.product", "H100"}};
  declared().labels = whole;
  onBoot = [](Node& node) { node.labels = {{"pool", "h100"}}; };
  const Job job{.name = "train",
                .gated = true,
                .edit = constrain(selecting("nvidia.com/gpu.product", "H100"))};
  submit(job);
  run(10min);
  EXPECT_EQ(verdict("train"), "ScaleUp/NodesOnTheWay");
  node("h100-0").labels = whole;
  step();
  EXPECT_THAT(nodesOf("train"), SizeIs(1));
  submit(job);
  step();
  EXPECT_THAT(resizes, ElementsAre(1, 2));
}

TEST_F(Shape, AResourceThatOnlyAnExtenderKnowsIsTakenFromTheTemplate) {
  addNodes(1);
  declared().allocatable.add("nvidia.com/gpumem", 640'000);
  onBoot = [](Node& node) { node.allocatable.add("nvidia.com/gpumem", -640'000); };
  submit({.name = "train", .pods = 2, .gated = true, .edit = [](Pod& pod) {
            pod.requests.add("nvidia.com/gpumem", 80'000);
          }});
  run(10min);
  EXPECT_THAT(resizes, ElementsAre(2));
  EXPECT_THAT(nodesOf("train"), SizeIs(2));
}

TEST_F(Shape, AStorageDriversZoneLabelFollowsFromTheStandardOne) {
  declared().labels = {{"pool", "h100"}, {"topology.kubernetes.io/zone", "west"}};
  volumes["default/near"] = selecting("topology.ebs.csi.aws.com/zone", "west").nodes;
  volumes["default/far"] = selecting("topology.ebs.csi.aws.com/zone", "east").nodes;
  submit({.name = "near", .edit = constrain({.claims = {"default/near"}})});
  submit({.name = "far", .edit = constrain({.claims = {"default/far"}})});
  step();
  EXPECT_THAT(resizes, ElementsAre(1));
  EXPECT_THAT(decision("far").message, HasSubstr("the claim default/far"));
}

TEST_F(Shape, ALabelThatOneNodeLacksStillCounts) {
  addNodes(3);
  node("h100-0").labels = node("h100-1").labels = {{"pool", "h100"}, {"fabric", "ib"}};
  establish({"anchor", 3});
  submit({.name = "train", .edit = constrain(selecting("fabric", "ib"))});
  step();
  EXPECT_THAT(resizes, ElementsAre(4));
}

TEST_F(Shape, NoPoolFitsNamesWhatIsAtFaultInEachPool) {
  addPool("small", 9, "slow", 2);
  addPool("blank", 9, "slow").scaling->shape.reset();
  submit({.name = "picky", .gpus = 1, .edit = constrain(selecting("fabric", "ib"))});
  submit({.name = "hungry", .gpus = 4, .edit = [](Pod& pod) { pod.requests.cpus = 500; }});
  step();
  EXPECT_THAT(resizes, IsEmpty());
  EXPECT_THAT(decision("picky").message,
              HasSubstr("in h100, its selector is not met by the label fabric"));
  EXPECT_EQ(decision("hungry").message,
            "No pool's nodes can run it, even when empty: in h100, a node has too little cpu; in "
            "small, a node has too little nvidia.com/gpu; in blank, no node or template shows what "
            "a new node would be.");
}

}  // namespace
}  // namespace goodput::model::scaling
