#include "model/scaling/actions/steering.h"

#include <algorithm>

#include "model/pods.h"

namespace goodput::model::scaling {
namespace {

using Preference = Steering::Preference;

/// Whether the other autoscaler might buy a node in the pool for a pod that we would not buy it
/// for. It sees no pod at our gate, and such a pod is confined to its pool when the gate lifts.
bool needsCap(const Ledger& ledger, const PoolStock& pool, const Outcome& outcome) {
  // Nor does it see the stand-ins of a Workload or of our own ProvisioningRequest.
  if (outcome.request.queued || outcome.request.provisions) return false;
  if (outcome.request.evacuating || is<Paused>(outcome.refusal)) return false;
  const auto wouldBuyFor = [&](const Shared<Pod>& pod) {
    return !atOurGate(*pod) && ledger.suits(pool, *pod);
  };
  return std::ranges::any_of(outcome.request.pods, wouldBuyFor) ||
         std::ranges::any_of(outcome.declined, [&](const Offer& offer) {
           return offer.pool == &pool && offer.refusal &&
                  std::ranges::any_of(offer.pods, wouldBuyFor);
         });
}

/// Whether the pool was one of several that the pods could run in.
bool hadRivals(const PoolStock& pool, const Outcome& outcome) {
  if (!outcome.request.needsDecision) return false;
  const std::vector<const Offer*> offers = outcome.offers();
  return offers.size() > 1 && std::ranges::count(offers, &pool, &Offer::pool) > 0;
}

/// What its nodes have, and what those that are worth buying would add. Karpenter counts a live
/// node by its capacity, and a new one by the cards of its instance type.
ByName<int> gpuLimitsOf(const PoolStock& pool, int newNodes) {
  ByName<int> limits;
  for (const auto& [name, each, gpusEach] : pool.newNode->allocatable.others) {
    // Karpenter knows nothing of resource claims.
    if (gpusEach <= 0 || name.starts_with(deviceClassPrefix)) continue;
    const double cards = each / pool.cards.replicas;
    double gpus = cards * newNodes;
    for (const FleetNode* member : pool.nodes) {
      const double own =
          std::max(member->node->capacity.get(name), member->node->allocatable.get(name));
      gpus += own > 0 ? own : cards;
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

std::vector<Steering> steer(const Round& round, const Ledger& ledger,
                            std::span<const Outcome> outcomes, bool paused) {
  std::vector<Steering> steerings;
  for (const PoolStock& pool : round.pools) {
    const PoolScaling& limits = pool.limits();
    if (!limits.steered() || !pool.newNode) continue;
    bool capped = false;
    bool contested = false;
    for (const Outcome& outcome : outcomes) {
      if (paused && !outcome.request.wait.held) continue;
      const bool exposed = needsCap(ledger, pool, outcome);
      capped |= exposed;
      contested |= (exposed || !outcome.taken.empty()) && hadRivals(pool, outcome);
    }
    if (!capped && !contested) continue;

    const int wanted = ledger.accountOf(pool).planned;
    Steering& steering = steerings.emplace_back(
        Steering{pool.name(), limits.karpenterNodePool, limits.autoscalerNodeGroup, wanted});
    if (capped) steering.limits = gpuLimitsOf(pool, wanted);
    if (contested) steering.preference = wanted > 0 ? Preference::Preferred : Preference::Avoided;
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
