#include "model/scaling/savings.h"

#include <algorithm>
#include <map>

#include "model/pods.h"

namespace goodput::model::scaling {
namespace {

/// A cache may have a step for each of hundreds of replicas.
constexpr std::size_t mostComparedSteps = 16;

double nodePriceOf(const Pool* pool, const Node& node) {
  return pool ? priceOf(*pool, node.labels).value_or(0) : 0;
}

/// The share of a pool's untainted nodes that pods hold.
struct Occupancy {
  double held = 0;
  double nodes = 0;
};

}  // namespace

Savings savingsOf(const Ledger& ledger, const Admission& admission, const Removals& removals,
                  Standing standing) {
  Savings savings;
  const bool observed = standing == Standing::Observing;
  RoomForHeld room(ledger);
  for (const Outcome& outcome : admission.outcomes) {
    if (waitsFor(outcome.refusal) != WaitsFor::Worth || !outcome.refused) continue;
    const Offer& offer = *outcome.refused;
    if (offer.quote.blind || !offer.quote.hourly || !room.take(outcome)) continue;
    const double useful = offer.quote.productivity.fraction * offer.quote.share;
    savings[{Saving::Action::Hold, observed}] += *offer.quote.hourly * (1 - useful);
  }
  for (const Removal& removal : removals.verdicts) {
    const auto* retiring = std::get_if<RetiringNode>(&removal);
    if (!observed || !retiring || retiring->reason != Retirement::Reason::Unneeded) continue;
    savings[{Saving::Action::ScaleDown, true}] +=
        nodePriceOf(retiring->node->pool.get(), *retiring->node->node);
  }
  return savings;
}

Savings savingsOf(const TierStock& stock, const TierDemand& demand, const Sizing& sizing,
                  Standing standing) {
  if (!demand.at || !stock.step) return {};
  const std::string& tier = stock.tier->meta.name;
  const auto costOn = [&](const Step& step) {
    return step.hourly + demand.hourlyLossAt(step.sharedMBps);
  };
  const double present = costOn(*stock.step);
  if (standing == Standing::Observing) {
    if (!sizing.changesStep()) return {};
    return {{{Saving::Action::Storage, true, tier}, present - costOn(*sizing.to)}};
  }
  Savings savings;
  const std::vector<Step>& steps = stock.ladder().steps;
  const std::size_t compared = std::min(steps.size(), mostComparedSteps);
  for (std::size_t i = 0; i < compared; ++i) {
    const Step& step = steps[i * (steps.size() - 1) / std::max<std::size_t>(compared - 1, 1)];
    savings[{Saving::Action::Storage, false, tier, step.name}] = costOn(step) - present;
  }
  return savings;
}

Savings SavingsMeter::measure(const Fleet& fleet, const Usage& usage,
                              const ByName<TaintRecord>& taints, std::span<const Plan> plans,
                              std::span<const TierPlan> tiers, Time now) {
  Savings savings;
  for (const Plan& plan : plans) add(savings, plan.savings);
  for (const TierPlan& plan : tiers) {
    if (plan.scaling) add(savings, plan.scaling->savings);
  }
  addTaints(usage, taints, savings);
  addScaleDown(fleet, plans, now, savings);
  return savings;
}

void SavingsMeter::addTaints(const Usage& usage, const ByName<TaintRecord>& taints,
                             Savings& savings) {
  using enum TaintRecord::Standing;
  std::map<const Pool*, Occupancy> occupancy;
  std::vector<const NodeUsage*> tainted;
  for (const NodeUsage& node : usage) {
    const TaintRecord* record = lookUp(taints, node.node->meta.name);
    const auto standing = record ? record->standing : Clear;
    const std::string& fault = *node.fault;
    if (standing != Tainted) ++occupancy[node.pool.get()].nodes;
    if (standing == Tainted && !fault.empty()) tainted.push_back(&node);
    for (const PodUsage& pod : node.pods) {
      if (standing != Tainted) occupancy[node.pool.get()].held += pod.held.nodes;
      if (!pod.productivity || pod.blame.cause != fault) continue;
      losses_[fault] = 1 - pod.productivity->fraction;
      // A taint moves no running pod. It would have kept away only those that came later.
      if (standing == WouldTaint && pod.pod->started > node.faultySince) {
        savings[{Saving::Action::Taint, true}] += splitOf(pod).lost().cost;
      }
    }
  }
  for (const NodeUsage* node : tainted) {
    const double* loss = lookUp(losses_, *node->fault);
    const auto [held, nodes] = occupancy[node->pool.get()];
    if (loss && nodes > 0)
      savings[{Saving::Action::Taint}] += node->unallocated.idle.cost * held / nodes * *loss;
  }
}

void SavingsMeter::addScaleDown(const Fleet& fleet, std::span<const Plan> plans, Time now,
                                Savings& savings) {
  ByName<std::deque<Peak>> kept;
  for (const Plan& plan : plans) {
    if (!plan.state.enforcing || !plan.autoscaler->scaleDown.enabled) continue;
    for (const std::string& name : plan.autoscaler->pools) {
      const auto pool = named(fleet.cluster.pools, name);
      if (!pool || !pool->scaling || pool->scaling->steered() || kept.contains(name)) continue;
      double hourly = 0;
      for (const FleetNode& member : fleet.members) {
        if (member.pool == pool) hourly += nodePriceOf(pool.get(), *member.node);
      }
      std::deque<Peak>& peaks = kept[name] = std::move(peaks_[name]);
      while (!peaks.empty() && now - peaks.front().at > 24h) peaks.pop_front();
      while (!peaks.empty() && peaks.back().hourly <= hourly) peaks.pop_back();
      peaks.push_back({now, hourly});
      savings[{Saving::Action::ScaleDown}] += peaks.front().hourly - hourly;
    }
  }
  peaks_ = std::move(kept);
}

}  // namespace goodput::model::scaling
