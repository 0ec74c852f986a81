#include "model/scaling/retirement.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/names.h"
#include "model/scaling/drain.h"
#include "model/scaling/nodes.h"
#include "model/scaling/pods.h"
#include "model/scaling/resizing.h"

namespace goodput::model::scaling {
namespace {

/// A pod that the scheduler placed just before it saw the taint has shown up by then.
constexpr Duration taintSettling = 2s;
constexpr Duration drainPatience = 10min;

/// The gang never started, so there is nothing to break, and its pods need no other place.
std::string abandon(Pass& pass, const Disruption& disruption, const Member& member) {
  Slot* slot = pass.room.slotOf(member);
  if (isProtected(*member.node) || (slot && slot->planned > 0)) return "it is wanted";
  for (const auto& pod : tenantsOf(member)) {
    if (!pod->gang || !pass.waits(demandKey(*pod))) return pod->meta.key() + " runs on it";
    if (auto objection = disruption.objectionTo(*pod); !objection.empty()) return objection;
  }
  if (slot) slot->closed = true;
  return {};
}

bool mayStillGo(Pass& pass, const Disruption& disruption, const Supply& supply,
                const Member& member, const Retirement& retirement) {
  if (retirement.reason == reasons::gangIncomplete) {
    return abandon(pass, disruption, member).empty();
  }
  const bool wanted = retirement.reason == reasons::faulty
                          ? !isReplaceable(pass, supply, member)
                          : !pass.autoscaler.scaleDown.enabled || supply.size() <= supply.floor() ||
                                !isLightlyUsed(pass, member);
  return !wanted && vacate(pass, disruption, member).empty();
}

void removeNode(Pass& pass, Supply& supply, const Member& member, const Retirement& retirement) {
  // Lowering a target that is not met would cancel a machine to come, and spare this one.
  if (supply.ordered > 0 || supply.unlisted > 0) return;
  remove(pass, supply, *supply.machineOf(member), member.name());
  if (supply.size() <= 0 && !supply.limits().shape) {
    supply.record->lastShape = shapeOfLiveNodes(supply.nodes);
  }
  if (retirement.reason != reasons::faulty || !member.policy) return;
  const auto& perDomain = member.policy->budget.perDomain;
  pass.memory.replacements.push_back(
      {pass.now, member.policy->meta.name,
       perDomain ? std::string(member.node->labels[perDomain->topologyKey]) : ""});
}

/// Returns whether the retirement goes on.
bool advance(Pass& pass, Disruption& disruption, const Member& member, Retirement& retirement) {
  Supply* supply = pass.supplyOf(member.pool.get());
  if (!supply) return false;
  if (std::ranges::count(supply->leaving, &member) > 0) return true;
  if (!pass.halt.empty() || !mayShrink(pass, *supply) || !supply->machineOf(member) ||
      !mayStillGo(pass, disruption, *supply, member, retirement)) {
    return false;
  }

  const List<Pod> tenants = tenantsOf(member);
  const bool overdue = pass.due(retirement.since + drainPatience);
  if (!member.node->hasTaint(names::removalTaint)) {
    // If it had the taint, a person has removed it.
    return !retirement.tainted && !overdue;
  }
  retirement.tainted = retirement.tainted.value_or(pass.now);
  if (!pass.due(*retirement.tainted + taintSettling)) return true;

  if (!tenants.empty()) {
    for (const auto& pod : tenants) {
      if (!overdue && disruption.spend({pod}).empty()) pass.plan.evictions.push_back(pod);
    }
    return !overdue;
  }
  const bool stopped = std::ranges::all_of(member.pods, [](auto& pod) { return isDaemon(*pod); });
  if (stopped || overdue) removeNode(pass, *supply, member, retirement);
  return true;
}

}  // namespace

Decision describe(const Member& member, const Retirement& retirement) {
  Decision decision{.node = member.name(), .action = Action::ScaleDown, .since = retirement.since};
  if (retirement.reason == reasons::faulty) {
    decision.action = Action::Replace;
    decision.reason = reasons::faulty;
    decision.message = "is faulty and is being removed; the pool gets a new node when it needs one";
  } else if (retirement.reason == reasons::gangIncomplete) {
    decision.reason = reasons::gangIncomplete;
    decision.message = "is being given back, because the rest of its gang's nodes did not come";
  } else {
    decision.reason = reasons::unneeded;
    decision.message = "is not needed and is being removed";
  }
  decision.message = fmt::format("{} {}.", member.name(), decision.message);
  return decision;
}

void advanceRetirements(Pass& pass, Disruption& disruption) {
  auto& retirements = pass.memory.retirements;
  for (auto each = retirements.begin(); each != retirements.end();) {
    auto& [name, retirement] = *each;
    const Member* member = pass.snapshot.fleet.member(name);
    if (member && advance(pass, disruption, *member, retirement)) {
      pass.plan.decisions.push_back(describe(*member, retirement));
      ++each;
    } else {
      each = retirements.erase(each);
    }
  }
}

}  // namespace goodput::model::scaling
