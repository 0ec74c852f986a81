#include <gtest/gtest.h>

#include "model/newer_nodes.h"
#include "world.h"

namespace goodput::model {
namespace {

class NewerNodes : public testing::Test, public World {
 protected:
  NewerNodes() {
    for (const char* name : {"a", "b"}) addNode(name).labels = {{"pool", "h100"}};
    addNode("c");
    addPod("train", "b");
    pools["h100"] = {.meta = {"h100"}, .nodeSelector = *parseSelector("pool=h100")};
    before = fleet();
  }

  std::optional<Fleet> after(std::size_t index, void (*edit)(Node&)) const {
    List<Node> list = before.cluster.nodes;
    Node node = *list[index];
    edit(node);
    list[index] = std::make_shared<Node>(node);
    return withNewerNodes(before, list);
  }

  Fleet before;
};

TEST(Resolving, DealsEachMemberItsOwnUnfinishedPodsInOrder) {
  World world;
  for (const char* name : {"a", "b", "c"}) world.addNode(name);
  world.addPod("1", "c");
  world.addPod("2", "a").requests = {};
  world.addPod("3", "c").requests = {};
  world.addPod("4", "a");
  world.addPod("5", "b").phase = Pod::Phase::Finished;
  world.addPod("6", "gone");
  const auto names = [](const auto& pods) {
    std::string all;
    for (const auto& pod : pods) all += pod->meta.name;
    return all;
  };
  std::string dealt;
  for (const FleetNode& member : world.fleet().members) {
    dealt += member.name() + ':' + names(member.pods) + '/' + names(member.gpuPods) + ' ';
  }
  EXPECT_EQ(dealt, "a:24/4 b:/ c:13/1 ");
}

TEST_F(NewerNodes, KeepTheirPoolsAndPods) {
  const Fleet newer = after(1, [](Node& node) { node.taints = {{"key"}}; }).value();
  EXPECT_TRUE(newer.member("b")->node->hasTaint("key"));
  EXPECT_EQ(newer.cluster.nodes[1], newer.member("b")->node);
  EXPECT_EQ(newer.member("b")->pool, before.member("b")->pool);
  EXPECT_EQ(newer.member("b")->pods, before.cluster.pods);
  EXPECT_EQ(newer.member("a")->node, before.member("a")->node);
}

TEST_F(NewerNodes, AreResolvedAfreshWhereWhatAppliesMayHaveChanged) {
  EXPECT_FALSE(after(1, [](Node& node) { node.labels = {}; }));
  EXPECT_FALSE(after(1, [](Node& node) { node.meta.name = "a"; }));
  EXPECT_FALSE(after(1, [](Node& node) { node.meta.name = "bb"; }));
  EXPECT_FALSE(after(2, [](Node& node) { node.allocatable = {}; }));
  EXPECT_FALSE(withNewerNodes(before, {}));
}

}  // namespace
}  // namespace goodput::model
