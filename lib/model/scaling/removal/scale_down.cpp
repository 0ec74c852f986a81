#include "model/scaling/removal/scale_down.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "model/names.h"
#include "model/pods.h"
#include "model/scaling/capacity/nodes.h"
#include "model/scaling/removal/clearance.h"

namespace goodput::model::scaling {
namespace {

using Reason = Retirement::Reason;

/// A pod that the scheduler placed just before it saw the taint has shown up by then.
constexpr Duration taintSettling = 2s;
/// A drain that has not evicted every pod by then is called off.
constexpr Duration drainPatience = 10min;
constexpr int maxRetiring = 10;
constexpr int maxDraining = 1;
/// Trying a drain is slow on a large fleet, and only one can run at a time.
constexpr int maxDrainsTried = 30;

/// The share of its GPUs that is asked for. Expendable pods keep no node, so they do not count.
double requestedShare(const Autoscaler& autoscaler, const FleetNode& member) {
  double requested = 0;
  for (const auto& pod : member.gpuPods) {
    const bool counts = !isDaemon(*pod) && pod->priority >= autoscaler.priorityCutoff;
    requested += counts ? pod->requests.gpus() : 0;
  }
  return requested > 0 ? requested / std::max(requested, member.node->allocatable.gpus()) : 0;
}

bool isLightlyUsed(const Autoscaler& autoscaler, const FleetNode& member) {
  const double share = requestedShare(autoscaler, member);
  return share == 0 || share < autoscaler.scaleDown.requestedBelow;
}

/// It is faulty, runs no GPU work, and its pool would rather have a new one.
bool isReplaceable(const Round& round, const PoolStock& pool, const FleetNode& member) {
  return pool.limits().replaceFaultyNodes && confirmedFault(member, round.snapshot) &&
         requestedShare(round.autoscaler, member) == 0;
}

/// A faulty node is never merely unneeded. Either it goes by being replaced, which counts against
/// the taint budget, or it stays: a rebuild ends, and the node's cache is worth having.
bool isKeptAsFaulty(const Round& round, const PoolStock& pool, const FleetNode& member) {
  if (!pool.limits().replaceFaultyNodes) return isFaulty(member, round.snapshot.diagnosis);
  const Taint* taint = member.node->ownTaint();
  return taint && taint->effect >= Effect::NoSchedule;
}

class ScaleDown {
 public:
  ScaleDown(const Round& round, Ledger& ledger, std::span<const Outcome> outcomes,
            Removals& removals)
      : round_(round),
        ledger_(ledger),
        removals_(removals),
        check_(round, ledger, outcomes),
        timers_(round.now) {}

  void advanceRetirements() {
    auto& retirements = removals_.retirements;
    for (auto each = retirements.begin(); each != retirements.end();) {
      auto& [name, retirement] = *each;
      const FleetNode* member = round_.snapshot.fleet.member(name);
      if (member && advance(*member, retirement)) {
        removals_.verdicts.emplace_back(RetiringNode{member, retirement.reason, retirement.since});
        ++each;
      } else {
        each = retirements.erase(each);
      }
    }
  }

  void retireLateNodes(const PoolStock& pool) {
    if (pool.record->lateNodes.empty()) return;
    for (const FleetNode* member : pool.nodes) {
      if (!pool.isLate(*member) || isRetiring(*member)) continue;
      const bool inTurn = isEmpty(*member) || paceAllows(false);
      if (inTurn && mayGo(pool, *member, Reason::ProvisioningFailed)) {
        retire(*member, Reason::ProvisioningFailed, round_.now);
      }
    }
  }

  void replaceFaultyNodes(const PoolStock& pool) {
    if (!pool.limits().replaceFaultyNodes || !pool.failingCheck.empty()) return;
    for (const FleetNode* member : pool.nodes) {
      if (!isReplaceable(round_, pool, *member) || isRetiring(*member)) continue;
      if (paceAllows(evictablePods(*member).empty()) && mayGo(pool, *member, Reason::Faulty)) {
        retire(*member, Reason::Faulty, confirmedFault(*member, round_.snapshot)->since);
      }
    }
  }

  /// Times the nodes that the pools could do without, and retires those whose time is up.
  void retireUnneededNodes(const ByName<Time>& unneededSince) {
    std::map<const PoolStock*, int> spare;
    for (const PoolStock& pool : round_.pools) spare[&pool] = spareNodes(pool);

    int drainsTried = 0;
    for (const auto& [member, pool, empty, known] : candidates(unneededSince)) {
      if (spare[pool] <= 0 || isNeeded(*member)) continue;
      const bool needsPacking = !empty && !check_.blockerOfDrain(evictablePods(*member));
      if (needsPacking && ++drainsTried > maxDrainsTried) break;
      if (!mayGo(*pool, *member, Reason::Unneeded)) continue;
      --spare[pool];

      const Time since = removals_.unneededSince[member->name()] = known.value_or(round_.now);
      if (timers_.due(since + round_.autoscaler.scaleDown.unneededFor) && paceAllows(empty)) {
        retire(*member, Reason::Unneeded, since);
      } else {
        removals_.verdicts.emplace_back(UnneededNode{member, since});
      }
    }
  }

  Deadline deadline() const { return timers_.next(); }

 private:
  struct Candidate {
    const FleetNode* member;
    const PoolStock* pool;
    bool empty;
    std::optional<Time> since;
  };

  bool isRetiring(const FleetNode& member) const {
    return removals_.retirements.contains(member.name());
  }

  bool isNeeded(const FleetNode& member) const {
    const Slot* slot = ledger_.capacity.slotOf(member);
    return slot && slot->isNeeded();
  }

  bool reasonStands(const PoolStock& pool, const FleetNode& member, Reason reason) const {
    switch (reason) {
      case Reason::GangIncomplete: return true;
      case Reason::ProvisioningFailed: return pool.isLate(member);
      case Reason::Faulty: return isReplaceable(round_, pool, member);
      case Reason::Unneeded: break;
    }
    return round_.autoscaler.scaleDown.enabled && ledger_.sizeOf(pool) > pool.floor() &&
           isLightlyUsed(round_.autoscaler, member);
  }

  /// Returns whether the retirement goes on.
  bool advance(const FleetNode& member, Retirement& retirement) {
    const PoolStock* pool = round_.stockOf(member.pool.get());
    if (!pool) return false;
    if (pool->isLeaving(member)) return true;
    if (round_.halt || !mayShrink(*pool, round_.now)) return false;
    if (!reasonStands(*pool, member, retirement.reason)) return false;

    const Clearance clearance = check_.clear(*pool, member, retirement.reason);
    const auto& blocker = clearance.blocker();
    if (blocker && !(blocker->isTransient() && retirement.tainted)) return false;
    const bool overdue = timers_.due(retirement.since + drainPatience);
    if (!member.node->hasTaint(names::removalTaint)) {
      // If the node had the taint before, a person has removed it.
      return !retirement.tainted && !overdue;
    }
    retirement.tainted = retirement.tainted.value_or(round_.now);
    if (!timers_.due(*retirement.tainted + taintSettling)) return true;

    if (blocker) {
      if (!overdue) ledger_.capacity.close(member);
      return !overdue;
    }
    if (!clearance.evictions().empty()) {
      if (!overdue) removals_.drains.push_back(clearance.evictions());
      return !overdue;
    }
    if (clearance.nodes() == 0) return true;
    // Lowering a target that is not met would cancel a machine to come, and spare this one.
    PoolAccount& account = ledger_.accountOf(*pool);
    if (!account.orders.empty() || pool->unlisted > 0) return !overdue;
    clearance.enterIn(account, round_.now);
    if (retirement.reason == Reason::Faulty && member.policy) noteReplacement(member);
    return true;
  }

  void noteReplacement(const FleetNode& member) {
    const auto& perDomain = member.policy->budget.perDomain;
    removals_.replacements.push_back(
        {round_.now, member.policy->meta.name,
         perDomain ? std::string(member.node->labels[perDomain->topologyKey]) : ""});
  }

  /// Whether another node may start to retire.
  bool paceAllows(bool empty) const {
    int retiring = 0;
    int draining = 0;
    for (const auto& [name, retirement] : removals_.retirements) {
      const FleetNode& member = *round_.snapshot.fleet.member(name);
      if (round_.stockOf(member.pool.get())->isLeaving(member)) continue;
      // A pod with a long grace period must not hold up every other node.
      if (round_.now >= retirement.since + drainPatience) continue;
      ++retiring;
      draining += isEmpty(member) ? 0 : 1;
    }
    return retiring < maxRetiring && (empty || draining < maxDraining);
  }

  bool mayGo(const PoolStock& pool, const FleetNode& member, Reason reason) {
    const Clearance clearance = check_.clear(pool, member, reason);
    if (clearance.blocker())
      removals_.verdicts.emplace_back(BlockedNode{&member, *clearance.blocker()});
    return !clearance.blocker();
  }

  void retire(const FleetNode& member, Reason reason, Time reasonSince) {
    removals_.retirements[member.name()] = {reason, round_.now};
    removals_.verdicts.emplace_back(RetiringNode{&member, reason, reasonSince});
  }

  /// Empty nodes first, and then the dearest.
  std::vector<Candidate> candidates(const ByName<Time>& unneededSince) const {
    std::vector<Candidate> all;
    for (const PoolStock& pool : round_.pools) {
      if (!mayShrink(pool, round_.now)) continue;
      for (const FleetNode* member : pool.nodes) {
        if (!isLightlyUsed(round_.autoscaler, *member) || isNeeded(*member)) continue;
        if (isKeptAsFaulty(round_, pool, *member) || !isInService(pool, *member)) continue;
        const Time* since = lookUp(unneededSince, member->name());
        all.push_back(
            {member, &pool, isEmpty(*member), since ? std::optional(*since) : std::nullopt});
      }
    }
    std::ranges::stable_sort(all, {}, [](const Candidate& each) {
      return std::tuple(!each.empty, -each.member->hourlyPrice.value_or(0),
                        each.since.value_or(Time::max()));
    });
    return all;
  }

  bool isInService(const PoolStock& pool, const FleetNode& member) const {
    return !isRetiring(member) && !pool.isLate(member) && !pool.isStarting(member);
  }

  /// How many of the pool's nodes may go.
  int spareNodes(const PoolStock& pool) const {
    const auto inService = std::ranges::count_if(
        pool.nodes, [&](const FleetNode* member) { return isInService(pool, *member); });
    return static_cast<int>(inService) - pool.floor();
  }

  const Round& round_;
  Ledger& ledger_;
  Removals& removals_;
  NodeCheck check_;
  Timers timers_;
};

}  // namespace

Deadline advanceRetirements(const Round& round, Ledger& ledger, std::span<const Outcome> outcomes,
                            Removals& removals) {
  ScaleDown scaleDown(round, ledger, outcomes, removals);
  scaleDown.advanceRetirements();
  return scaleDown.deadline();
}

Deadline startRetirements(const Round& round, Ledger& ledger, std::span<const Outcome> outcomes,
                          Removals& removals) {
  const ByName<Time> unneededSince = std::exchange(removals.unneededSince, {});
  if (round.halt) return std::nullopt;
  ScaleDown scaleDown(round, ledger, outcomes, removals);
  for (const PoolStock& pool : round.pools) {
    if (!mayShrink(pool, round.now)) continue;
    scaleDown.retireLateNodes(pool);
    scaleDown.replaceFaultyNodes(pool);
  }
  if (round.autoscaler.scaleDown.enabled) scaleDown.retireUnneededNodes(unneededSince);
  return scaleDown.deadline();
}

}  // namespace goodput::model::scaling
