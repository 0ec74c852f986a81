#include "model/scaling/removal/cancellation.h"

#include <algorithm>

#include "model/pods.h"
#include "model/scaling/capacity/nodes.h"
#include "model/scaling/removal/clearance.h"

namespace goodput::model::scaling {
namespace {

void cancelMachines(const PoolStock& pool, PoolAccount& account, Removals& removals, Time now) {
  const auto cancel = [&](const Clearance& clearance, const Machine* machine, bool failedEarlier) {
    clearance.enterIn(account, now);
    if (failedEarlier) account.droppedAsFailed += clearance.nodes();
    if (const auto& blocker = clearance.blocker()) {
      removals.verdicts.emplace_back(BlockedMachine{&pool, machine, failedEarlier, *blocker});
    }
  };
  for (const Machine* machine : pool.overdue.machines) {
    cancel(Clearance::ofMachine(pool, *machine), machine, false);
  }
  if (const int nodes = pool.overdue.unlisted; nodes > 0) {
    cancel(Clearance::ofUnlisted(pool, nodes), nullptr, false);
  }
  for (const Machine* machine : pool.failed) {
    cancel(Clearance::ofMachine(pool, *machine), machine, true);
  }
}

void giveBack(const PoolStock& pool, int size, const Order& order, Removals& removals, Time now) {
  const auto ofTheGang = [&](const Shared<Pod>& pod) {
    return isDaemon(*pod) || requestKey(*pod) == order.gang;
  };
  int spare = size - pool.floor() - static_cast<int>(pool.record->lateNodes.size());
  for (const FleetNode* member : pool.nodes) {
    if (!cameAfter(*member->node, order.at) || pool.isLate(*member) || pool.isStarting(*member))
      continue;
    if (!std::ranges::all_of(member->pods, ofTheGang) || spare-- <= 0) continue;
    removals.retirements.try_emplace(member->name(), Retirement::Reason::GangIncomplete, now);
  }
}

}  // namespace

Removals cancelOverdue(const Round& round, Ledger& ledger, const PersistedState& state) {
  Removals removals{state.retirements, state.unneededSince};
  if (round.halt) return removals;
  for (const PoolStock& pool : round.pools) {
    if (mayShrink(pool, round.now))
      cancelMachines(pool, ledger.accountOf(pool), removals, round.now);
    for (const Order& order : pool.overdue.orders) {
      const Wait* wait = lookUp(state.waits, order.gang);
      if (wait && wait->pods > 0) giveBack(pool, ledger.sizeOf(pool), order, removals, round.now);
    }
  }
  return removals;
}

}  // namespace goodput::model::scaling
