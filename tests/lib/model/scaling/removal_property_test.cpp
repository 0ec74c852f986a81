// Generated fleets live through generated events. The judge of each plan knows only what the
// generator made, and calls none of the rules under test.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>

#include "model/names.h"
#include "world.h"

namespace goodput::model::scaling {
namespace {

/// A sort of pod, whose name is its Job's.
struct Sort {
  std::string name;
  bool movable;
  std::function<void(Pod&)> edit = [](Pod&) {};
};

std::function<void(Pod&)> affinity(std::string_view kind, std::string_view job) {
  return withSpec(fmt::format(
      R"("affinity": {{"{}": {{"requiredDuringSchedulingIgnoredDuringExecution":
          [{{"topologyKey": "zone", "labelSelector": {{"matchLabels": {{"job": "{}"}}}}}}]}}}})",
      kind, job));
}

const std::vector<Sort>& sorts() {
  static const std::vector<Sort> all{
      {"plain", true},
      {"busy", true},
      {"budgeted", true},
      {"mounting", true, constrain({.claims = {"default/shared"}})},
      {"expendable", true, [](Pod& pod) { pod.priority = -20; }},
      {"forbidden", false},
      {"twice-budgeted", false},
      {"avoided", false},
      {"bare", false, [](Pod& pod) { pod.controllerKind.clear(); }},
      {"unsafe", false,
       [](Pod& pod) {
         pod.annotations = {{"cluster-autoscaler.kubernetes.io/safe-to-evict", "false"}};
       }},
      {"caching", false, withSpec(R"("volumes": [{"name": "cache", "emptyDir": {}}])")},
      {"attached", false, constrain({.claims = {"default/disk"}})},
      {"claiming", false, withSpec(R"("resourceClaims": [{"name": "gpu"}])")},
      {"apart", false, affinity("podAntiAffinity", "apart")},
      {"together", false, affinity("podAffinity", "together")},
      {"spread", false,
       withSpec(R"("topologySpreadConstraints": [{"whenUnsatisfiable": "DoNotSchedule"}])")},
      {"volcano", false, withSpec(R"("schedulerName": "volcano")")},
      {"vgpu", false, withSpec(R"("overhead": {"k8s.amazonaws.com/vgpu": 1})")}};
  return all;
}

Shared<DisruptionBudget> budget(const std::string& name, const std::string& job, int allowed) {
  return std::make_shared<const DisruptionBudget>(
      Meta{name, "default"}, Selector{{{"job", Requirement::Operator::In, {job}}}}, allowed);
}

class Trial : public World {
 public:
  /// `seen` counts the ways in which nodes and pods went.
  Trial(unsigned seed, std::map<std::string, int>& seen) : random_(seed), seen_(seen) {
    interval = 30s;
    bootTime = 2min;
    autoscaler.ceiling.reset();
    autoscaler.scaleDown.unneededFor = 2min;
    policy.evacuate = oneIn(2) ? Evacuation::Always : Evacuation::Never;
    gracePeriod = oneIn(3) ? 12min : 0s;
    natures["busy"].utilization = 0.95;
    if (!oneIn(4)) natures["gang"].utilization = 0;
    natures["plain"].utilization = 0;
    sharedClaims = {"default/shared"};
    budgets = {budget("one", "budgeted", 1), budget("none", "forbidden", 0),
               budget("first", "twice-budgeted", 9), budget("second", "twice-budgeted", 9)};
    PoolScaling& limits = *pools[0].scaling;
    limits.maxNodes = 12;
    limits.provisionTimeout = 4min;
    limits.replaceFaultyNodes = oneIn(2);
    groups["h100"].hidesInstances = oneIn(3);
    addNodes(3 + below(4));
    submit({.name = "shy", .gpus = 0, .edit = [](Pod& pod) {
              affinity("podAntiAffinity", "avoided")(pod);
              pod.node = "elsewhere";
            }});
    for (int i = below(8); i > 0; --i) landPod();

    onBoot = [this](Node& node) {
      if (oneIn(3)) node.allocatable.others = {{"k8s.amazonaws.com/vgpu", 8}};
    };
    onPlan = [this](const FleetPlan& plan) { judge(plan); };
  }

  void TestBody() override {
    for (int i = 0; i < 60; ++i) {
      if (!nodes.empty() && oneIn(2)) happen();
      step();
    }
  }

 private:
  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  bool oneIn(std::size_t odds) { return below(odds) == 0; }
  Node& anyNode() { return *std::next(nodes.begin(), below(nodes.size())); }

  /// On any node, whatever its state: a pod can race a taint, or tolerate it.
  void landPod() {
    const Sort& sort = sorts()[below(oneIn(2) ? 5 : sorts().size())];
    const Node& node = oneIn(3) ? nodes.back() : anyNode();
    submit(
        {.name = sort.name, .gpus = node.allocatable.gpus() > 0 ? below(2) : 0, .edit = sort.edit});
    pods.back().node = node.meta.name;
    pods.back().phase = Pod::Phase::Running;
  }

  void happen() {
    switch (below(12)) {
      case 0: return finish(sorts()[below(sorts().size())].name);
      case 1: return submit({"whole", 1 + below(2)});
      case 2: return finish("whole");
      case 3:
        capacity["h100"] = static_cast<int>(nodes.size()) + 1;
        finish("gang");
        return submit({.name = "gang", .pods = 4, .gang = 4});
      case 4:
        if (Node& node = anyNode(); !node.ownTaint()) fault(node.meta.name);
        return;
      case 5: strayWork = {{anyNode().meta.name, {""}}}; return;
      case 6: groups["h100"].cannotShrink = oneIn(3) ? "a rollout is under way" : ""; return;
      case 7: backOrders = oneIn(3); return;
      case 8: return restart();
      default: return landPod();
    }
  }

  static bool isMovable(const Pod& pod) {
    const auto sort = std::ranges::find(sorts(), pod.workload->name, &Sort::name);
    return sort == sorts().end() || sort->movable;
  }

  void judge(const FleetPlan& fleetPlan) {
    const Plan& plan = fleetPlan.plans.front();
    List<Pod> going;
    for (const auto& [autoscalerName, evictedPods] : all<Evict>(fleetPlan)) {
      going.insert(going.end(), evictedPods.begin(), evictedPods.end());
      if (autoscalerName.empty()) {
        ++seen_["evacuation"];
      } else {
        judgeDrain(plan, evictedPods.front()->node);
      }
    }
    int budgeted = 0;
    for (const auto& pod : going) {
      EXPECT_TRUE(isMovable(*pod)) << pod->meta.name << " is evicted";
      EXPECT_EQ(std::ranges::count(going, pod), 1) << pod->meta.name << " is evicted twice";
      budgeted += pod->workload->name == "budgeted" ? 1 : 0;
    }
    EXPECT_LE(budgeted, 1);
    for (const ResizePool& each : all<ResizePool>(fleetPlan)) judgeResize(each.resize);
  }

  /// No pod is evicted from a node that could not go afterwards.
  void judgeDrain(const Plan& plan, const std::string& name) {
    ++seen_["drain"];
    EXPECT_EQ(groups["h100"].cannotShrink, "");
    EXPECT_TRUE(node(name).hasTaint(names::removalTaint)) << name;
    EXPECT_FALSE(strayWork.contains(name)) << name << " is drained around a busy GPU";
    for (const Pod& pod : pods) {
      if (pod.node != name || pod.deleting) continue;
      EXPECT_TRUE(isMovable(pod)) << name << " is drained around " << pod.meta.name;
      EXPECT_TRUE(!pod.gang ||
                  plan.state.retirements.at(name).reason == Retirement::Reason::GangIncomplete);
      EXPECT_TRUE(!pod.gang || natures["gang"].utilization) << "the gang may be at work";
    }
  }

  void judgeResize(const Resize& resize) {
    const NodeGroup& group = groups["h100"];
    const auto unnamed = resize.from - resize.to - std::ssize(resize.machines);
    if (resize.to > resize.from) return;
    EXPECT_EQ(group.cannotShrink, "");
    EXPECT_GE(resize.to, std::ssize(group.machines) - std::ssize(resize.machines));
    if (unnamed > 0) {
      ++seen_["no machine"];
      EXPECT_FALSE(group.hidesInstances);
    }
    for (const std::string& name : resize.machines) {
      const auto found = std::ranges::find(nodes, name, [](auto& each) { return each.meta.name; });
      ++seen_[found == nodes.end() ? "no node" : std::string(decision(name).reason)];
      if (found == nodes.end()) continue;
      EXPECT_TRUE(found->hasTaint(names::removalTaint)) << name << " goes while it takes pods";
      EXPECT_EQ(std::ranges::count(pods, name, &Pod::node), 0) << name << " goes with pods on it";
      EXPECT_FALSE(strayWork.contains(name)) << name << " goes with a busy GPU";
    }
  }

  std::mt19937 random_;
  std::map<std::string, int>& seen_;
};

TEST(AnyFleet, LosesNoRunningWorkByAnyWayOfRemoval) {
  std::map<std::string, int> seen;
  for (unsigned seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Trial(seed, seen).TestBody();
  }
  for (const char* way : {"Unneeded", "Faulty", "GangIncomplete", "ProvisioningFailed", "no node",
                          "no machine", "drain", "evacuation"}) {
    EXPECT_GE(seen[way], 5) << "the generator hardly reaches: " << way;
    RecordProperty(way, seen[way]);
  }
}

}  // namespace
}  // namespace goodput::model::scaling
