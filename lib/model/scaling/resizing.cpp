#include "model/scaling/resizing.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

namespace goodput::model::scaling {
namespace {

/// Growing a group before its provider has acted on a removal would cancel that removal.
constexpr Duration removalPickUp = 30s;
/// After this, a machine that is still not being deleted is back in service, if the target has
/// room for it.
constexpr Duration removalPatience = 10min;
/// A target that returns to its old value within this has been set back by another controller.
constexpr Duration reversalWindow = 10min;

constexpr Duration firstBackOff = 5min;
constexpr Duration longestBackOff = 30min;
constexpr Duration forgetFailures = 3h;

const Machine* machineOf(const Removal& removal, const NodeGroup& group) {
  const auto found = std::ranges::find(group.machines, removal.machine, &Machine::name);
  return found == group.machines.end() ? nullptr : &*found;
}

bool isUnheeded(const Removal& removal, const NodeGroup& group) {
  const Machine* machine = machineOf(removal, group);
  return machine && !machine->deleting;
}

/// A delta has no precondition, so one sent again beside a slow first would buy twice. Repeated
/// refusals lead to a back-off instead.
bool mayStillLand(Pass& pass, const Pool& pool, const NodeGroup& group, const Intent& intent) {
  if (!pool.scaling || !pool.scaling->externalGrpc) return false;
  if (!group.refusal.empty()) return false;
  return !pass.due(intent.at + pool.scaling->externalGrpc->settleTime);
}

bool hasSurplus(const NodeGroup& group) {
  return std::ranges::count(group.machines, false, &Machine::deleting) > group.target;
}

void noteRefusal(PoolRecord& record, const Intent& intent, const std::string& cause, Time now) {
  if (intent.to < intent.from) {
    record.keepNodesUntil = now + longestBackOff;
  } else {
    backOff(record, cause, now);
  }
}

/// Sending the resize again at once would make and delete machines in a loop.
void noteReversal(PoolRecord& record, const NodeGroup& group, Time now) {
  if (!record.lastResize) return;
  const Intent last = *record.lastResize;
  const bool recent = now < last.at + reversalWindow;
  if (recent && group.target != last.from) return;
  record.lastResize.reset();
  if (!recent) return;
  noteRefusal(record, last,
              fmt::format("its target was set back from {} to {}", last.to, last.from), now);
}

}  // namespace

int reviewResize(Pass& pass, const Pool& pool, PoolRecord& record) {
  if (record.backOff && pass.now > record.backOff->until + forgetFailures) record.backOff.reset();
  const NodeGroup* group = lookUp(pass.snapshot.groups, pool.meta.name);
  if (!group || !group->problem.empty()) return 0;

  std::erase_if(record.removals, [&](const Removal& removal) {
    if (isUnheeded(removal, *group)) {
      return pass.due(removal.at + removalPatience) && !hasSurplus(*group);
    }
    const FleetNode* member = pass.snapshot.fleet.member(removal.node);
    return !machineOf(removal, *group) && (!member || member->node->meta.created > removal.at);
  });

  const auto intent = std::exchange(record.intent, std::nullopt);
  if (!intent || group->target != intent->from) {
    if (intent) record.lastResize = intent;
    noteReversal(record, *group, pass.now);
    return 0;
  }
  if (mayStillLand(pass, pool, *group, *intent)) {
    record.intent = intent;
    return 0;
  }
  const auto wasPartOfIt = [&](const auto& each) { return each.at == intent->at; };
  std::erase_if(record.orders, wasPartOfIt);
  std::erase_if(record.removals, wasPartOfIt);
  std::erase_if(pass.memory.replacements, wasPartOfIt);
  if (group->refusal.empty()) return std::max(0, intent->to - intent->from);
  noteRefusal(record, *intent, "its provider refused to grow it: " + group->refusal, pass.now);
  return 0;
}

bool order(Pass& pass, Supply& supply, int nodes, const std::string& gang) {
  supply.planned += nodes;
  if (!supply.resizable() || supply.dropped > 0) return false;
  PoolRecord& record = *supply.record;
  if (std::ranges::any_of(record.removals, [&](const Removal& removal) {
        return isUnheeded(removal, *supply.group) && !pass.due(removal.at + removalPickUp);
      })) {
    return false;
  }
  if (!pass.enforcing()) return true;

  supply.ordered += nodes;
  record.firstOrder = record.firstOrder.value_or(pass.now);
  const Order next{.at = pass.now, .gang = gang};
  const auto* last = record.orders.empty() ? nullptr : &record.orders.back();
  if (!last || last->at != next.at || last->gang != gang || last->adopted) {
    record.orders.push_back(next);
  }
  record.orders.back().nodes += nodes;
  return true;
}

void remove(Pass& pass, Supply& supply, const Clearance& clearance) {
  std::ranges::copy(clearance.evictions(), std::back_inserter(pass.plan.evictions));
  supply.dropped += clearance.nodes();
  if (clearance.nodes() > 0 && clearance.machine()) {
    supply.record->removals.push_back({pass.now, clearance.machine()->name, clearance.node()});
  }
}

void backOff(PoolRecord& record, std::string cause, Time now) {
  if (record.backOff && now < record.backOff->until) return;
  const int failures = record.backOff ? record.backOff->failures : 0;
  const Duration wait = std::min(firstBackOff * (1 << std::min(failures, 8)), longestBackOff);
  record.backOff = BackOff{now, now + wait, failures + 1, std::move(cause)};
}

void commitResize(Pass& pass, Supply& supply) {
  if (supply.ordered == supply.dropped) return;
  const int from = supply.group->target;
  Resize resize{supply.name(), from, from + supply.ordered - supply.dropped};
  for (const Removal& removal : supply.record->removals) {
    if (!isUnheeded(removal, *supply.group)) continue;
    resize.machines.push_back(removal.machine);
    if (removal.at != pass.now) ++resize.earlier;
  }
  supply.record->lastResize.reset();
  supply.record->intent = Intent{pass.now, resize.from, resize.to};
  pass.plan.resizes.push_back(std::move(resize));
}

}  // namespace goodput::model::scaling
