// One count of cards, however they are sold.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "api/devices.h"
#include "api/pod.h"
#include "model/economics/usage.h"
#include "model/gpus/recount.h"
#include "world.h"

namespace goodput::model {
namespace {

using namespace ::testing;

Resources selling(std::vector<Resources::Other> offered) {
  Resources resources;
  for (const auto& each : offered) resources.add(each);
  return resources;
}

TEST(Cards, AreCountedFromResourcesLabelsAndTelemetry) {
  struct Case {
    const char* name;
    Resources sold;
    Labels labels;
    SeenGpus seen;
    double cards;
    /// In one unit of the last resource.
    double each;
  };
  constexpr auto gpu = "nvidia.com/gpu";
  const std::vector<Case> cases{
      {"whole", selling({{gpu, 8}}), {}, {}, 8, 1},
      {"AMD", selling({{"amd.com/gpu", 8}}), {}, {8}, 8, 1},
      {"time slices", selling({{gpu, 40}}), {{"nvidia.com/gpu.replicas", "10"}}, {}, 4, 0.1},
      {"GKE's time slices",
       selling({{gpu, 4}}),
       {{"cloud.google.com/gke-max-shared-clients-per-gpu", "2"}},
       {},
       2,
       0.5},
      {"time slices under a wrong label",
       selling({{gpu, 10}}),
       {{"nvidia.com/gpu.replicas", "1"}},
       {1},
       1,
       0.1},
      {"half that do not report", selling({{gpu, 8}}), {}, {4}, 8, 1},
      {"MIG single, by telemetry", selling({{gpu, 7}}), {}, {1, 7}, 1, 1.0 / 7},
      {"MIG single, by label",
       selling({{gpu, 16}}),
       {{"nvidia.com/gpu.product", "A100-SXM4-40GB-MIG-3g.20gb"}},
       {},
       8,
       0.5},
      {"MIG single on GKE",
       selling({{gpu, 14}}),
       {{"cloud.google.com/gke-gpu-partition-size", "1g.5gb"}},
       {},
       2,
       1.0 / 7},
      {"MIG and time slices",
       selling({{gpu, 28}}),
       {{"nvidia.com/gpu.replicas", "4"}},
       {1, 7},
       1,
       1.0 / 28},
      {"MIG mixed", selling({{gpu, 4}, {"nvidia.com/mig-3g.40gb", 8}}), {}, {}, 8, 0.5},
      {"MIG of several sizes",
       selling({{"nvidia.com/mig-1g.10gb", 2},
                {"nvidia.com/mig-2g.20gb", 1},
                {"nvidia.com/mig-3g.40gb", 1}}),
       {},
       {},
       1,
       3.0 / 7},
      {"MIG on cards of four slices",
       selling({{"nvidia.com/mig-1g.6gb", 16}}),
       {},
       {4, 16},
       4,
       0.25}};
  for (const Case& each : cases) {
    const Cards cards = countCards({.labels = each.labels, .allocatable = each.sold}, each.seen);
    EXPECT_NEAR(cards.count, each.cards, 1e-9) << each.name;
    EXPECT_NEAR(cards.heldBy(selling({{each.sold.others.back().name, 1}})), each.each, 1e-9)
        << each.name;
    EXPECT_EQ(cards.withdrawn, 0) << each.name;
  }
}

TEST(Cards, PodsThatHoldAllThatANodeSellsHoldAllItsCards) {
  std::mt19937 random(15);
  for (int round = 0; round < 1000; ++round) {
    const auto some = [&](unsigned most) { return static_cast<int>(random() % (most + 1)); };
    const std::string replicas = std::to_string(1 + some(3));
    Node node{.labels = {{"nvidia.com/gpu.replicas", replicas}}};
    for (const char* name :
         {"nvidia.com/gpu", "nvidia.com/mig-1g.10gb", "nvidia.com/mig-3g.40gb"}) {
      node.allocatable.add(name, some(8) * std::stoi(replicas));
    }
    if (node.allocatable.gpus() == 0) continue;
    const Cards cards = countCards(node, {some(8), some(1) * 20});
    ASSERT_NEAR(cards.heldBy(node.allocatable), cards.count, 1e-9) << round;
    ASSERT_NEAR(cards.perGpu * node.allocatable.gpus(), cards.count, 1e-9) << round;
  }
}

TEST(Cards, ALostOneIsBadputAndItsNeighboursCostNoMore) {
  World world;
  world.pools["h100"] = {.meta = {"h100"}, .nodeHourly = 32};
  world.addNode("a", 7).capacity.add("nvidia.com/gpu", 8);
  world.addPod("train", "a", 4);
  world.diagnoses["a"].gpus.assign(4, {.utilization = 1, .productivity = Productivity{1}});
  const Usage usage = measureUsage(world.fleet(), world.diagnosis(), {});
  EXPECT_DOUBLE_EQ(usage.at(0).pods.at(0).held.cost, 16);
  EXPECT_DOUBLE_EQ(splitOf(usage.at(0)).lostTo("GpuMissing").cost, 4);
  EXPECT_DOUBLE_EQ(splitOf(usage.at(0)).total().cost, 32);
}

struct Claimed : Test, World {
  Claimed() {
    pools["h100"] = {.meta = {"h100"}, .nodeHourly = 32};
    addNode("a", 0);
  }

  template <typename T>
  static void append(Shared<List<T>>& list, T (*decode)(json::View), const std::string& text) {
    List<T> all = list ? *list : List<T>{};
    all.push_back(std::make_shared<const T>(decode(json::Document(text).root())));
    list = std::make_shared<const List<T>>(std::move(all));
  }

  static std::string whole(int card, std::string_view more = "") {
    return fmt::format(
        R"({{"name": "gpu-{0}", "attributes": {{"uuid": {{"string": "GPU-{0}"}}}}{1}}})", card,
        more);
  }
  static std::string mig(int card, std::string_view profile, int place) {
    return fmt::format(
        R"({{"name": "gpu-{0}-mig-{2}", "attributes": {{"parentUUID": {{"string": "GPU-{0}"}}, "profile": {{"string": "{1}"}}}}}})",
        card, profile, place);
  }
  void publish(const std::vector<std::string>& listed, int generation = 1, int slices = 1,
               std::string_view driver = "gpu.nvidia.com") {
    append(devices.slices, api::dra::decodeSlice,
           fmt::format(R"({{"spec": {{"driver": "{}", "nodeName": "a", "devices": [{}],
             "pool": {{"name": "a", "generation": {}, "resourceSliceCount": {}}}}}}})",
                       driver, fmt::join(listed, ","), generation, slices));
  }
  /// Claims must be added in the order of their names.
  void claim(const std::string& name, std::string_view request,
             const std::vector<std::string>& given = {}) {
    std::vector<std::string> results;
    results.reserve(given.size());
    for (const auto& device : given)
      results.push_back(fmt::format(R"({{"driver": "gpu.nvidia.com", "device": "{}"}})", device));
    append(
        devices.claims, api::dra::decodeClaim,
        fmt::format(
            R"({{"metadata": {{"name": "{}", "namespace": "ml"}}, "spec": {{"devices": {{"requests": [{}]}}}}, "status": {{{}}}}})",
            name, request,
            given.empty() ? ""
                          : fmt::format(R"("allocation": {{"devices": {{"results": [{}]}}}})",
                                        fmt::join(results, ","))));
  }
  void use(const std::string& pod, const std::string& name, const std::string& node = "a") {
    addPod(pod, node, 0).constrained = intern(Constraints{.deviceClaims = {{name}}});
  }

  Fleet counted() {
    const List<Pool> all = listOf(pools);
    return resolve({*recount.nodes(std::make_shared<const List<Node>>(listOf(nodes)), devices, all),
                    recount.pods(std::make_shared<const List<Pod>>(listOf(pods)), devices, all),
                    {},
                    all});
  }
  Cards cards() { return countCards(*counted().cluster.nodes.at(0)); }
  double gpusOf(const std::string& pod) {
    return named(counted().cluster.pods.thawed(), pod)->requests.gpus();
  }
  std::vector<double> bills() {
    const Usage usage = measureUsage(counted(), diagnosis(), {});
    std::vector<double> costs;
    for (const PodUsage& pod : usage.at(0).pods) costs.push_back(pod.held.cost);
    return costs;
  }

  static constexpr auto kTwo = R"({"exactly": {"deviceClassName": "gpu.nvidia.com", "count": 2}})";
  Devices devices;
  Recount recount;
};

TEST_F(Claimed, ANodeHasTheDistinctCardsOfItsNewestWholePool) {
  publish({whole(0), whole(1), whole(2)}, 1, 1, "compute-domain.nvidia.com");
  EXPECT_EQ(cards().count, 0);
  publish({whole(0), whole(1), whole(2), whole(3)});
  EXPECT_EQ(cards().count, 4);
  publish({whole(0), mig(0, "3g.40gb", 0), mig(0, "3g.40gb", 4), mig(0, "7g.80gb", 7)}, 2, 2);
  EXPECT_EQ(cards().count, 4) << "it is being published anew";
  publish({whole(1, R"(, "taints": [{"key": "gpu.nvidia.com/xid", "effect": "NoSchedule"}])"),
           mig(2, "3g.40gb", 0), mig(2, "3g.40gb", 4)},
          2, 2);
  EXPECT_EQ(cards().count, 3);
  EXPECT_DOUBLE_EQ(cards().withdrawn, 1);

  nodes["a"].allocatable.add("nvidia.com/gpu", 8);
  EXPECT_EQ(cards().count, 8) << "the two sources never add up";
}

TEST_F(Claimed, ARunningPodPaysForItsDevicesAndSharersSplitThem) {
  publish({whole(0), whole(1), whole(2), mig(3, "3g.40gb", 0), mig(3, "2g.20gb", 4),
           mig(3, "1g.10gb", 6)});
  claim("shared", kTwo, {"gpu-0", "gpu-1"});
  claim("slice", kTwo, {"gpu-3-mig-0"});
  use("first", "shared");
  use("second", "shared");
  use("third", "slice");
  use("waiting", "shared", "");
  EXPECT_THAT(bills(), ElementsAre(DoubleEq(8), DoubleEq(8), DoubleNear(4, 1e-9)));
  EXPECT_EQ(gpusOf("waiting"), 0);
}

TEST_F(Claimed, TelemetryIsJoinedByUuid) {
  publish({whole(0), whole(1)});
  claim("idle", kTwo, {"gpu-1"});
  use("idle", "idle");
  for (const double busy : {1, 0}) {
    diagnoses["a"].gpus.push_back({.card = cardIdOf(busy > 0 ? "GPU-0" : "GPU-1"),
                                   .utilization = busy,
                                   .productivity = Productivity{busy}});
  }
  EXPECT_EQ(measureUsage(counted(), diagnosis(), {}).at(0).pods.at(0).productivity->fraction, 0);
}

TEST_F(Claimed, AWaitingPodWantsTheLeastThatWouldDo) {
  publish({whole(0), whole(1), whole(2), whole(3)});
  append(
      devices.classes, api::dra::decodeClass,
      R"({"metadata": {"name": "large"}, "spec": {"selectors": [{"cel": {"expression": "device.driver == \"gpu.nvidia.com\" && true"}}]}})");
  const ByName<std::pair<std::string, double>> cases{
      {"admin", {R"({"exactly": {"deviceClassName": "gpu.nvidia.com", "adminAccess": true}})", 0}},
      {"all",
       {R"({"exactly": {"deviceClassName": "gpu.nvidia.com", "allocationMode": "All"}})", 4}},
      {"beta", {R"({"deviceClassName": "gpu.nvidia.com", "count": 3})", 3}},
      {"custom", {R"({"exactly": {"deviceClassName": "large"}})", 1}},
      {"either",
       {R"({"firstAvailable": [{"deviceClassName": "large", "count": 4}, {"deviceClassName": "gpu.nvidia.com", "count": 2}]})",
        2}},
      {"huge", {R"({"exactly": {"deviceClassName": "gpu.nvidia.com", "count": 1e18}})", 0}},
      {"nic", {R"({"exactly": {"deviceClassName": "rdma.example.com"}})", 0}},
      {"two", {kTwo, 2}}};
  for (const auto& [name, each] : cases) {
    claim(name, each.first);
    use(name, name, "");
    EXPECT_EQ(gpusOf(name), each.second) << name;
  }
}

TEST_F(Claimed, APoolsOwnResourceNameCounts) {
  pools["h100"].gpuResources = {{"example.com/gpu-memory", 80}};
  nodes["a"].allocatable.add("example.com/gpu-memory", 320);
  addPod("half", "a", 0).requests.add("example.com/gpu-memory", 40);
  EXPECT_DOUBLE_EQ(cards().count, 4);
  EXPECT_THAT(bills(), ElementsAre(DoubleEq(4)));
}

TEST_F(Claimed, ANameThatPoolsSizeDifferentlyGoesByTheNodesOwn) {
  pools["a10"] = {.meta = {"a10"},
                  .nodeSelector = *parseSelector("model=a10"),
                  .gpuResources = {{"example.com/gpu-memory", 24}}};
  pools["h100"].gpuResources = {{"example.com/gpu-memory", 80}};
  nodes["a"].allocatable.add("example.com/gpu-memory", 320);
  addPod("half", "a", 0).requests.add("example.com/gpu-memory", 40);
  EXPECT_DOUBLE_EQ(cards().count, 4);
  EXPECT_DOUBLE_EQ(gpusOf("half"), 0.5);
}

TEST_F(Claimed, ClaimsThatShareADeviceSplitIt) {
  publish({whole(0), whole(1)});
  for (const std::string name : {"first", "second"}) {
    append(devices.claims, api::dra::decodeClaim,
           fmt::format(R"({{"metadata": {{"name": "{0}", "namespace": "ml"}},
      "status": {{"allocation": {{"devices": {{"results": [
        {{"driver": "gpu.nvidia.com", "pool": "a", "device": "gpu-0", "shareID": "{0}"}}]}}}}}}}})",
                       name));
    use(name, name);
  }
  EXPECT_THAT(bills(), ElementsAre(DoubleEq(8), DoubleEq(8)));
}

TEST_F(Claimed, WhatHasNotChangedKeepsItsPointer) {
  publish({whole(0), whole(1)});
  claim("a", kTwo, {"gpu-0"});
  use("a", "a");
  const auto list = std::make_shared<const List<Pod>>(listOf(pods));
  const auto before = recount.pods(list, devices, {});
  claim("b", kTwo);
  EXPECT_EQ(recount.pods(list, devices, {}), before);
  EXPECT_NE(before, list);
}

}  // namespace
}  // namespace goodput::model
