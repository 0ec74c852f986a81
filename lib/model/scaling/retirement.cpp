#include "model/scaling/retirement.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/names.h"
#include "model/scaling/clearance.h"
#include "model/scaling/drain.h"
#include "model/scaling/resizing.h"

namespace goodput::model::scaling {
namespace {

/// A pod that the scheduler placed just before it saw the taint has shown up by then.
constexpr Duration taintSettling = 2s;

/// Whether what it was retired for still holds.
bool isUnwanted(const Pass& pass, const Supply& supply, const FleetNode& member,
                std::string_view reason) {
  if (reason == reasons::gangIncomplete) return true;
  if (reason == reasons::provisioningFailed) return supply.isLate(member);
  if (reason == reasons::faulty) return isReplaceable(pass, supply, member);
  return pass.autoscaler.scaleDown.enabled && supply.size() > supply.floor() &&
         isLightlyUsed(pass, member);
}

void noteReplacement(Pass& pass, const FleetNode& member, const Retirement& retirement) {
  if (retirement.reason != reasons::faulty || !member.policy) return;
  const auto& perDomain = member.policy->budget.perDomain;
  pass.memory.replacements.push_back(
      {pass.now, member.policy->meta.name,
       perDomain ? std::string(member.node->labels[perDomain->topologyKey]) : ""});
}

/// Returns whether the retirement goes on.
bool advance(Pass& pass, Disruption& disruption, const FleetNode& member, Retirement& retirement) {
  Supply* supply = pass.supplyOf(member.pool.get());
  if (!supply) return false;
  if (std::ranges::count(supply->leaving, &member) > 0) return true;
  if (!pass.halt.empty() || !mayShrink(pass, *supply) ||
      !isUnwanted(pass, *supply, member, retirement.reason)) {
    return false;
  }

  const auto clearance = Clearance::ofNode(pass, disruption, *supply, member, retirement.reason);
  if (!clearance && !(clearance.isTransient() && retirement.tainted)) return false;
  const bool overdue = pass.due(retirement.since + drainPatience);
  if (!member.node->hasTaint(names::removalTaint)) {
    // If it had the taint, a person has removed it.
    return !retirement.tainted && !overdue;
  }
  retirement.tainted = retirement.tainted.value_or(pass.now);
  if (!pass.due(*retirement.tainted + taintSettling)) return true;

  if (!clearance) {
    if (Slot* slot = pass.room.slotOf(member)) slot->closed = !overdue;
    return !overdue;
  }
  if (overdue && !clearance.evictions().empty()) return false;
  // Lowering a target that is not met would cancel a machine to come, and spare this one.
  if (clearance.nodes() > 0 && (supply->ordered > 0 || supply->unlisted > 0)) return !overdue;
  remove(pass, *supply, clearance);
  if (clearance.nodes() > 0) noteReplacement(pass, member, retirement);
  return true;
}

}  // namespace

Decision describe(const FleetNode& member, const Retirement& retirement) {
  Decision decision{.node = member.name(), .action = Action::ScaleDown, .since = retirement.since};
  if (retirement.reason == reasons::faulty) {
    decision.action = Action::Replace;
    decision.reason = reasons::faulty;
    decision.message = "is faulty and is being removed; the pool gets a new node when it needs one";
  } else if (retirement.reason == reasons::gangIncomplete) {
    decision.reason = reasons::gangIncomplete;
    decision.message = "is being given back, because the rest of its gang's nodes did not come";
  } else if (retirement.reason == reasons::provisioningFailed) {
    decision.reason = reasons::provisioningFailed;
    decision.message = "did not come up and is being removed";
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
    const FleetNode* member = pass.snapshot.fleet.member(name);
    if (member && advance(pass, disruption, *member, retirement)) {
      pass.plan.decisions.push_back(describe(*member, retirement));
      ++each;
    } else {
      each = retirements.erase(each);
    }
  }
}

}  // namespace goodput::model::scaling
