#include "model/scaling/scale_down.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "model/scaling/clearance.h"
#include "model/scaling/drain.h"
#include "model/scaling/nodes.h"
#include "model/scaling/retirement.h"

namespace goodput::model::scaling {
namespace {

constexpr int maxRetiring = 10;
constexpr int maxDraining = 1;
/// Trying a drain is slow on a large fleet, and only one can run at a time.
constexpr int maxDrainsTried = 30;

struct Candidate {
  const FleetNode* member;
  const Supply* supply;
  bool empty;
  std::optional<Time> since;
};

/// Whether another node may start to retire.
bool paceAllows(const Pass& pass, bool empty) {
  int retiring = 0;
  int draining = 0;
  for (const auto& [name, retirement] : pass.memory.retirements) {
    const FleetNode* member = pass.snapshot.fleet.member(name);
    if (std::ranges::any_of(pass.supplies, [&](const Supply& supply) {
          return std::ranges::count(supply.leaving, member) > 0;
        })) {
      continue;
    }
    // A pod with a long grace period must not hold up every other node.
    if (pass.now >= retirement.since + drainPatience) continue;
    ++retiring;
    draining += isEmpty(*member) ? 0 : 1;
  }
  return retiring < maxRetiring && (empty || draining < maxDraining);
}

void retire(Pass& pass, const FleetNode& member, std::string_view reason, Time since) {
  const Retirement retirement{std::string(reason), pass.enforcing() ? pass.now : since};
  if (pass.enforcing()) pass.memory.retirements[member.name()] = retirement;
  pass.plan.decisions.push_back(describe(member, retirement));
}

/// Says why, if the node cannot go.
bool canGo(Pass& pass, Disruption& disruption, const Supply& supply, const FleetNode& member,
           std::string_view reason) {
  const auto clearance = Clearance::ofNode(pass, disruption, supply, member, reason);
  if (clearance) return true;
  pass.plan.decisions.push_back(
      {.node = member.name(),
       .reason = reasons::blocked,
       .message = fmt::format("{} stays: {}.", member.name(), clearance.objection())});
  return false;
}

/// A rebuild ends, and the node's cache is worth having.
bool isKept(const Pass& pass, const Supply& supply, const FleetNode& member) {
  if (!supply.limits().replaceFaultyNodes) return isFaulty(member, pass.snapshot.diagnosis);
  // Such a node goes by being replaced, which counts against the taint budget.
  const Taint* taint = member.node->ownTaint();
  return taint && taint->effect >= Effect::NoSchedule;
}

std::vector<Candidate> candidatesOf(Pass& pass, const ByName<Time>& timers) {
  std::vector<Candidate> candidates;
  for (const Supply& supply : pass.supplies) {
    if (!mayShrink(pass, supply)) continue;
    for (const FleetNode* member : supply.nodes) {
      if (!isLightlyUsed(pass, *member)) continue;
      const Slot* slot = pass.room.slotOf(*member);
      if ((slot && slot->planned > 0) || isKept(pass, supply, *member) ||
          pass.memory.retirements.contains(member->name()) ||
          std::ranges::count(supply.starting, member) > 0 || supply.isLate(*member)) {
        continue;
      }
      const Time* since = lookUp(timers, member->name());
      const bool empty = isEmpty(*member);
      candidates.push_back({member, &supply, empty, since ? std::optional(*since) : std::nullopt});
    }
  }
  std::ranges::stable_sort(candidates, {}, [](const Candidate& each) {
    return std::tuple(!each.empty, -each.member->hourlyPrice.value_or(0),
                      each.since.value_or(Time::max()));
  });
  return candidates;
}

/// How many of the pool's nodes may go.
int spareNodes(const Pass& pass, const Supply& supply) {
  const auto staying = std::ranges::count_if(supply.nodes, [&](const FleetNode* member) {
    return !pass.memory.retirements.contains(member->name()) && !supply.isLate(*member) &&
           std::ranges::count(supply.starting, member) == 0;
  });
  return static_cast<int>(staying) - supply.floor();
}

}  // namespace

void retireLateNodes(Pass& pass, Disruption& disruption) {
  if (!pass.enforcing() || !pass.halt.empty()) return;
  for (const Supply& supply : pass.supplies) {
    if (!mayShrink(pass, supply) || supply.record->lateNodes.empty()) continue;
    for (const FleetNode* member : supply.nodes) {
      if (!supply.isLate(*member) || pass.memory.retirements.contains(member->name())) continue;
      const bool empty = isEmpty(*member);
      if ((empty || paceAllows(pass, empty)) &&
          canGo(pass, disruption, supply, *member, reasons::provisioningFailed)) {
        retire(pass, *member, reasons::provisioningFailed, pass.now);
      }
    }
  }
}

void replaceFaultyNodes(Pass& pass, Disruption& disruption) {
  for (const Supply& supply : pass.supplies) {
    if (!mayShrink(pass, supply) || !supply.limits().replaceFaultyNodes) continue;
    if (!supply.failingCheck.empty() || !pass.halt.empty()) continue;
    for (const FleetNode* member : supply.nodes) {
      if (!isReplaceable(pass, supply, *member)) continue;
      if (pass.memory.retirements.contains(member->name())) continue;
      if (paceAllows(pass, tenantsOf(*member).empty()) &&
          canGo(pass, disruption, supply, *member, reasons::faulty)) {
        retire(pass, *member, reasons::faulty, confirmedFault(*member, pass.snapshot)->since);
      }
    }
  }
}

void retireUnneededNodes(Pass& pass, Disruption& disruption) {
  const ByName<Time> timers = std::exchange(pass.memory.unneededSince, {});
  if (!pass.autoscaler.scaleDown.enabled || !pass.halt.empty()) return;
  std::map<const Supply*, int> spare;
  for (const Supply& supply : pass.supplies) spare[&supply] = spareNodes(pass, supply);

  int drainsTried = 0;
  for (const auto& [member, supply, empty, known] : candidatesOf(pass, timers)) {
    const Slot* slot = pass.room.slotOf(*member);
    if (spare[supply] <= 0 || (slot && slot->planned > 0)) continue;
    const bool needsPacking = !empty && objectionToDraining(disruption, tenantsOf(*member)).empty();
    if (needsPacking && ++drainsTried > maxDrainsTried) break;
    if (!canGo(pass, disruption, *supply, *member, reasons::unneeded)) continue;
    --spare[supply];

    const Time since = known.value_or(pass.now);
    const Time end = since + pass.autoscaler.scaleDown.unneededFor;
    if (pass.due(end) && paceAllows(pass, empty)) {
      retire(pass, *member, reasons::unneeded, since);
      if (pass.enforcing()) continue;
    } else {
      pass.plan.decisions.push_back(
          {.node = member->name(),
           .reason = reasons::unneeded,
           .since = since,
           .message = fmt::format("{} is not needed, and goes from {} if that stays so.",
                                  member->name(), clockTime(end))});
    }
    pass.memory.unneededSince[member->name()] = since;
  }
}

}  // namespace goodput::model::scaling
