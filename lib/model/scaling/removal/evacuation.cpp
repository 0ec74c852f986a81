#include "model/scaling/removal/evacuation.h"

#include <algorithm>

#include "model/names.h"
#include "model/pods.h"
#include "model/scaling/capacity/nodes.h"
#include "model/scaling/removal/eviction_rules.h"

namespace goodput::model::scaling {
namespace {

using enum Move::Verdict;

/// To pull the image and load the model, for a job that does not say.
constexpr Duration usualRestart = 5min;
/// An evacuation displaces no pod, however low its priority.
constexpr Search healthyRoom{.faulty = false, .retiring = false, .preempting = false};

/// Where the hardware does not say, a fault is taken to last as long again as it has been enforced.
Duration expectedSpan(const FleetNode& member, const Finding& fault, Time now) {
  if (fault.timeLeft) return *fault.timeLeft;
  const auto* condition = member.node->condition(std::string(names::conditionPrefix) + fault.check);
  return now - std::max(fault.since, condition ? condition->since : fault.since);
}

/// The work that a restart throws away, and the time that it takes.
Duration restartSpan(const Pod& pod, Time now) {
  const Hints& hints = pod.hints();
  const Time started = runningSince(pod).value_or(now);
  if (hints.lastCheckpoint) {
    return now - std::min(*hints.lastCheckpoint, now) + hints.restartCost.value_or(usualRestart);
  }
  return hints.restartCost.value_or(usualRestart + (isServing(pod) ? Duration{} : now - started));
}

/// By job, the pods on nodes that are to be evacuated.
ByName<Move> findStranded(const Snapshot& snapshot, Time now) {
  ByName<Move> jobs;
  for (const FleetNode& member : snapshot.fleet.members) {
    const Policy* policy = member.policy.get();
    if (!policy || policy->evacuate == Evacuation::Never || policy->mode != Mode::Enforce) continue;
    const Finding* fault = confirmedFault(member, snapshot);
    // A node that is being drained has its pods evicted already.
    if (!fault || member.node->hasTaint(names::removalTaint)) continue;
    for (const auto& pod : member.gpuPods) {
      // A pod that tolerates the taint has chosen to stay, and might land here again.
      if (pod->deleting || isDaemon(*pod) ||
          pod->constraints().tolerates(*member.node->ownTaint())) {
        continue;
      }
      Move& move = jobs[jobKey(*pod)];
      move.pods.push_back(pod);
      move.always |= policy->evacuate == Evacuation::Always;
      move.restart = std::max(move.restart, restartSpan(*pod, now));
      if (const Duration lasts = expectedSpan(member, *fault, now); lasts >= move.lasts) {
        move.lasts = lasts;
        move.check = fault->check;
        move.node = member.name();
      }
    }
  }
  return jobs;
}

bool isWorthARestart(const Move& move) {
  return move.always ||
         (move.loss && move.loss->share * toHours(move.lasts) > toHours(move.restart));
}

/// Pods that are on the move already get their room before any that would join them.
void placePodsOnTheMove(const Fleet& fleet, FreeCapacity& capacity) {
  for (const auto& pod : fleet.cluster.pods) {
    const FleetNode* from = pod->deleting ? fleet.member(pod->node) : nullptr;
    const bool evicted = from && from->node->ownTaint() && pod->requests.gpus() > 0;
    if (evicted || (wantsGpus(*pod) && pod->gates.empty())) {
      capacity.place(*pod, {.retiring = false, .preempting = false});
    }
  }
}

}  // namespace

std::vector<Move> planEvacuations(const Snapshot& snapshot, Ledger& ledger,
                                  const throughput::FaultLosses& losses, Time now) {
  std::vector<Move> moves;
  for (auto& [key, move] : findStranded(snapshot, now)) {
    move.loss = losses.of(*move.pods.front());
    moves.push_back(std::move(move));
  }
  if (std::ranges::none_of(moves, isWorthARestart)) return moves;

  const EvictionRules rules(snapshot, ledger.budgets, now);
  const FreeCapacity::Mark mark = ledger.capacity.mark();
  placePodsOnTheMove(snapshot.fleet, ledger.capacity);
  std::vector<std::pair<const Pod*, Slot*>> kept;
  for (Move& move : moves) {
    if (!isWorthARestart(move)) continue;
    move.blocker = rules.blockerOf(move.pods);
    if (!move.blocker) move.blocker = ledger.budgets.spend(move.pods);
    if (move.blocker) continue;
    const std::vector<Slot*> slots = ledger.capacity.placeAll(move.pods, healthyRoom);
    move.verdict = slots.empty() ? NeedsRoom : Go;
    for (std::size_t i = 0; i < slots.size(); ++i) kept.emplace_back(move.pods[i].get(), slots[i]);
  }
  // Admission places the pods that were on the move already, so only the new ones stay entered.
  ledger.capacity.rewind(mark);
  for (const auto& [pod, slot] : kept) ledger.capacity.put(*pod, *slot);
  return moves;
}

}  // namespace goodput::model::scaling
