#include "model/scaling/steering.h"

#include <algorithm>

#include "model/scaling/demand.h"
#include "model/scaling/pods.h"

namespace goodput::model::scaling {
namespace {

using Preference = Steering::Preference;

bool couldRunHeldPods(const Pass& pass, const Supply& supply, std::span<const Demand> demands) {
  return std::ranges::any_of(demands, [&](const Demand& demand) {
    return !demand.refugees && std::ranges::any_of(demand.pods, [&](const Shared<Pod>& pod) {
      return suits(pass, supply, *pod);
    });
  });
}

/// What its nodes have, and what those that are worth buying would add.
ByName<int> gpuLimitsOf(const Supply& supply) {
  ByName<int> limits;
  for (const auto& [name, each] : supply.newNode->node->allocatable.others) {
    if (!isGpu(name)) continue;
    double gpus = each * supply.planned;
    for (const FleetNode* member : supply.nodes) {
      const double advertised = member->node->allocatable.get(name);
      gpus += advertised > 0 ? advertised : each;
    }
    limits[name] = static_cast<int>(gpus);
  }
  return limits;
}

const Steering* steeringOf(std::span<const Steering> steerings, const Expansion& option) {
  const auto found = std::ranges::find(steerings, option.nodeGroup, &Steering::nodeGroup);
  return found == steerings.end() || option.nodeGroup.empty() ? nullptr : &*found;
}

}  // namespace

std::vector<Steering> steer(const Pass& pass, std::span<const Demand> demands) {
  std::vector<Steering> steerings;
  for (const Supply& supply : pass.supplies) {
    const PoolScaling& limits = supply.limits();
    if (!pass.enforcing() || !limits.steered() || !supply.newNode) continue;
    bool capped = couldRunHeldPods(pass, supply, demands);
    bool contested = false;
    for (const Decision& decision : pass.plan.decisions) {
      const auto option = std::ranges::find(decision.options, supply.name(), &Option::pool);
      if (option == decision.options.end()) continue;
      capped |= option->barred;
      contested |= decision.options.size() > 1;
    }
    if (!capped && !contested) continue;

    Steering& steering = steerings.emplace_back(Steering{
        supply.name(), limits.karpenterNodePool, limits.autoscalerNodeGroup, supply.planned});
    if (capped) steering.limits = gpuLimitsOf(supply);
    if (contested) {
      steering.preference = supply.planned > 0 ? Preference::Preferred : Preference::Avoided;
    }
  }
  return steerings;
}

bool permits(std::span<const Steering> steerings, const Expansion& option,
             std::span<const Expansion> all) {
  const Steering* steering = steeringOf(steerings, option);
  if (!steering || !option.forGpus || steering->wantedNodes > 0) return true;
  if (!steering->limits.empty()) return false;
  // A group that is backing off is not among the options, and the next best must then do.
  return std::ranges::none_of(all, [&](const Expansion& other) {
    const Steering* rival = steeringOf(steerings, other);
    return rival && rival->preference == Preference::Preferred;
  });
}

}  // namespace goodput::model::scaling
