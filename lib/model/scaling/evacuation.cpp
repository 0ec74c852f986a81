#include "model/scaling/evacuation.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "model/names.h"
#include "model/scaling/disruption.h"
#include "model/scaling/nodes.h"
#include "model/scaling/pods.h"
#include "model/scaling/room.h"

namespace goodput::model::scaling {
namespace {

constexpr std::size_t leastIntervals = 4;
constexpr std::size_t mostIntervals = 20;
/// To pull the image and load the model, for a job that does not say.
constexpr Duration usualRestart = 5min;

std::string jobOf(const Pod& pod) { return pod.gang ? demandKey(pod) : pod.meta.key(); }

/// A job's pods on nodes that are to be evacuated.
struct Stranded {
  List<Pod> pods;
  bool always = false;
  /// The fault that will last longest.
  Duration lasts{};
  std::string fault;
};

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

ByName<Stranded> findStranded(const Snapshot& snapshot, Time now) {
  ByName<Stranded> jobs;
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
      Stranded& job = jobs[jobOf(*pod)];
      job.pods.push_back(pod);
      job.always |= policy->evacuate == Evacuation::Always;
      if (const Duration lasts = expectedSpan(member, *fault, now); lasts >= job.lasts) {
        job.lasts = lasts;
        job.fault = fmt::format("{} on {}", fault->check, member.name());
      }
    }
  }
  return jobs;
}

Move weigh(const Stranded& job, const FaultLosses& losses, Time now) {
  using enum Move::Verdict;
  if (job.always) return {Go, job.pods, job.fault + ", and its policy always evacuates."};
  const auto loss = losses.of(*job.pods.front());
  if (!loss) return {Stay, job.pods};

  Duration restart{};
  for (const auto& pod : job.pods) restart = std::max(restart, restartSpan(*pod, now));
  const double staying = loss->share * toHours(job.lasts);
  const auto worth = [&](double hours) {
    return loss->held.cost > 0 ? fmt::format("{:.2f}", hours * loss->held.cost)
                               : fmt::format("{:.1f} GPU-hours", hours * loss->held.gpus);
  };
  return {
      staying > toHours(restart) ? Go : Stay, job.pods,
      fmt::format("{} slows the job by {:.0f}%, which costs {} over the {} that it should last; "
                  "a restart costs {}.",
                  job.fault, 100 * loss->share, worth(staying), formatDuration(job.lasts),
                  worth(toHours(restart)))};
}

/// The room that is left once the pods that are already on the move have theirs.
Room roomToMoveTo(const Snapshot& snapshot) {
  Room room(snapshot, std::numeric_limits<int>::min());
  for (const FleetNode& member : snapshot.fleet.members) {
    Slot* slot = room.slotOf(member);
    if (slot && member.node->hasTaint(names::removalTaint)) slot->closed = true;
  }
  for (const auto& pod : snapshot.fleet.cluster.pods) {
    const FleetNode* from = pod->deleting ? snapshot.fleet.member(pod->node) : nullptr;
    const bool evicted = from && from->node->ownTaint() && pod->requests.gpus() > 0;
    if (evicted || (wantsGpus(*pod) && pod->gates.empty())) room.place(*pod, {});
  }
  return room;
}

void checkWayOut(Move& move, Room& room, Disruption& disruption) {
  std::string objection = disruption.objectionTo(move.pods);
  if (objection.empty()) objection = disruption.spend(move.pods);
  if (!objection.empty()) {
    move.verdict = Move::Verdict::Stay;
    move.message += fmt::format(" It stays, because {}.", objection);
    return;
  }
  const Room::Mark mark = room.mark();
  const auto fits = [&](const Shared<Pod>& pod) { return room.rehouse(*pod); };
  if (std::ranges::all_of(move.pods, fits)) return;
  room.rewind(mark);
  move.verdict = Move::Verdict::NeedsRoom;
  move.message += " It moves once a healthy node has room; a full pool needs maxSurge for that.";
}

}  // namespace

void FaultLosses::learn(const Usage& usage) {
  ByName<double> lostGpus;
  for (const NodeUsage& node : usage) {
    for (const PodUsage& pod : node.pods) {
      if (pod.scope != Scope::Node || !pod.productivity) continue;
      lostGpus[jobOf(*pod.pod)] += pod.held.gpus * (1 - pod.productivity->fraction);
    }
  }
  std::erase_if(jobs_, [&](const auto& each) { return !lostGpus.contains(each.first); });
  if (lostGpus.empty()) return;

  for (const auto& [job, lost] : lostGpus) jobs_[job].held = {};
  for (const NodeUsage& node : usage) {
    for (const PodUsage& pod : node.pods) {
      const auto found = jobs_.find(jobOf(*pod.pod));
      if (found != jobs_.end()) found->second.held += pod.held;
    }
  }
  for (auto& [job, history] : jobs_) {
    history.shares.push_back(history.held.gpus > 0 ? lostGpus[job] / history.held.gpus : 0);
    if (history.shares.size() > mostIntervals) history.shares.pop_front();
  }
}

std::optional<FaultLosses::Loss> FaultLosses::of(const Pod& pod) const {
  const History* history = lookUp(jobs_, jobOf(pod));
  if (!history || history->shares.size() < leastIntervals) return std::nullopt;
  std::vector<double> shares(history->shares.begin(), history->shares.end());
  const auto median = shares.begin() + (std::ssize(shares) - 1) / 2;
  std::ranges::nth_element(shares, median);
  return Loss{history->held, *median};
}

std::vector<Move> planMoves(const Snapshot& snapshot, const FaultLosses& losses, Time now) {
  std::vector<Move> moves;
  std::optional<Room> room;
  Disruption disruption(snapshot, now);
  for (const auto& [key, job] : findStranded(snapshot, now)) {
    Move& move = moves.emplace_back(weigh(job, losses, now));
    if (move.verdict != Move::Verdict::Go) continue;
    if (!room) room.emplace(roomToMoveTo(snapshot));
    checkWayOut(move, *room, disruption);
  }
  return moves;
}

std::vector<Refugees> refugeesOf(const std::vector<Move>& moves) {
  std::vector<Refugees> refugees;
  for (const Move& move : moves) {
    if (move.verdict == Move::Verdict::Stay) continue;
    refugees.push_back({move.pods, move.verdict == Move::Verdict::Go});
  }
  return refugees;
}

}  // namespace goodput::model::scaling
