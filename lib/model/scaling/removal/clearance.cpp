#include "model/scaling/removal/clearance.h"

#include <algorithm>

#include "model/pods.h"
#include "model/scaling/capacity/nodes.h"
#include "model/scaling/pricing/quote.h"

namespace goodput::model::scaling {
namespace {

using enum Blocker::Kind;

/// A GPU with no work reads 0%, and now and then 1%.
bool isAtWork(const GpuLoad& gpu) { return gpu.utilization > 0.01; }

/// Why the provider might delete another machine than it is told to.
std::optional<Blocker> blockerOfProvider(const PoolStock& pool) {
  const std::string& why = pool.group->cannotShrink;
  if (!why.empty()) return Blocker{ProviderWouldChoose, nullptr, why};
  if (pool.unlisted < 0) return Blocker{AboveTarget};
  return std::nullopt;
}

/// Whether a GPU works for anyone but the pods that ask for GPUs and would be moved. A claim that
/// we cannot count, a daemon and a process outside Kubernetes all show here, and in no pod's
/// requests.
bool hasOtherGpuWork(const FleetNode& member, const Diagnosis& diagnosis, bool podsAreMoved) {
  const auto isMoved = [&](const Shared<Pod>& pod) {
    return !isDaemon(*pod) && (podsAreMoved || pod->deleting);
  };
  double busy = 0;
  for (const GpuLoad& gpu : diagnosis.gpus) {
    if (!isAtWork(gpu)) continue;
    ++busy;
    const auto holder =
        std::ranges::find(member.pods, *gpu.pod, [](const auto& pod) { return pod->meta.key(); });
    if (holder != member.pods.end() && (!isMoved(*holder) || (*holder)->requests.gpuDevices() == 0))
      return true;
  }
  for (const auto& pod : member.gpuPods) {
    if (!isMoved(pod)) continue;
    // A GPU that is known to be the pod's, and is not busy, explains no busy one.
    const auto idle = std::ranges::count_if(diagnosis.gpus, [&](const GpuLoad& gpu) {
      return !isAtWork(gpu) && *gpu.pod == pod->meta.key();
    });
    busy -= std::max(0.0, pod->requests.gpuDevices() - static_cast<double>(idle));
  }
  return busy > 0;
}

/// Where the exporter does not say which GPUs are the pod's, any may be.
bool lacksReadings(const Pod& pod, const Diagnosis& diagnosis) {
  if (pod.phase != Pod::Phase::Running || pod.requests.gpus() <= 0) return false;
  const auto isOwn = [key = pod.meta.key()](const GpuLoad& gpu) { return *gpu.pod == key; };
  const bool named = std::ranges::any_of(diagnosis.gpus, isOwn);
  return diagnosis.gpus.empty() || std::ranges::any_of(diagnosis.gpus, [&](const GpuLoad& gpu) {
           return !gpu.utilization && (!named || isOwn(gpu));
         });
}

}  // namespace

List<Pod> evictablePods(const FleetNode& member) {
  List<Pod> pods;
  for (const auto& pod : member.pods) {
    if (!isDaemon(*pod) && !pod->deleting) pods.push_back(pod);
  }
  std::ranges::stable_sort(pods, {}, [](const auto& pod) { return -pod->requests.gpus(); });
  return pods;
}

bool mayShrink(const PoolStock& pool, Time now) {
  return pool.resizable() && pool.record->keepNodesUntil <= now;
}

Clearance Clearance::ofMachine(const PoolStock& pool, const Machine& machine) {
  if (auto blocker = blockerOfProvider(pool)) return Clearance(std::move(blocker));
  for (const FleetNode* member : pool.nodes) {
    const bool unclaimed = cameAfter(*member->node, machine.created) && !pool.machineOf(*member);
    if (unclaimed && machine.failure.empty()) {
      return Clearance(Blocker{MayBeAnothersMachine, nullptr, member->name()});
    }
  }
  Clearance clearance;
  clearance.nodes_ = 1;
  clearance.machine_ = &machine;
  return clearance;
}

Clearance Clearance::ofUnlisted(const PoolStock& pool, int nodes) {
  if (auto blocker = blockerOfProvider(pool)) return Clearance(std::move(blocker));
  if (pool.group->hidesInstances) return Clearance(Blocker{HiddenInstances});
  Clearance clearance;
  clearance.nodes_ = std::min({nodes, pool.unlisted, pool.awaited});
  return clearance;
}

void Clearance::enterIn(PoolAccount& account, Time now) const {
  account.dropped += nodes_;
  if (nodes_ > 0 && machine_) account.deletions.push_back({now, machine_->name, node_});
}

NodeCheck::NodeCheck(const Round& round, Ledger& ledger, std::span<const Outcome> outcomes)
    : round_(round),
      ledger_(ledger),
      outcomes_(outcomes),
      rules_(round.snapshot, ledger.budgets, round.now) {}

Clearance NodeCheck::clear(const PoolStock& pool, const FleetNode& member,
                           Retirement::Reason reason) {
  const Machine* machine = pool.machineOf(member);
  Slot* slot = ledger_.capacity.slotOf(member);
  List<Pod> pods = evictablePods(member);
  const bool ready = member.node->ready();
  if (!machine) return Clearance(Blocker{NoMachine});
  if (auto blocker = blockerOfProvider(pool)) return Clearance(std::move(blocker));
  if (isProtected(*member.node)) return Clearance(Blocker{Protected});
  if (slot && slot->isNeeded()) return Clearance(Blocker{Needed});
  if (!pods.empty() && !ready) return Clearance(Blocker{NotReady});

  const FreeCapacity::Mark mark = ledger_.capacity.mark();
  const bool wasClosed = slot && std::exchange(slot->closed, true);
  if (auto blocker = vacate(member, pods, reason != Retirement::Reason::GangIncomplete)) {
    ledger_.capacity.rewind(mark);
    if (slot) slot->closed = wasClosed;
    return Clearance(std::move(blocker));
  }

  Clearance clearance;
  // A pod has all its grace period, however long. With no kubelet, a deleted pod never goes.
  clearance.nodes_ = isEmpty(member) || (pods.empty() && !ready) ? 1 : 0;
  clearance.evictions_ = std::move(pods);
  clearance.machine_ = machine;
  clearance.node_ = member.name();
  return clearance;
}

std::optional<Blocker> NodeCheck::blockerOfDrain(const List<Pod>& pods) const {
  for (const auto& pod : pods) {
    if (pod->gang) return Blocker{RunningGang, pod.get()};
  }
  return rules_.blockerOf(pods);
}

std::optional<Blocker> NodeCheck::vacate(const FleetNode& member, const List<Pod>& pods,
                                         bool moved) {
  const Diagnosis& diagnosis = round_.snapshot.diagnosis.of(member);
  if (auto blocker = moved ? rehouse(pods) : abandon(pods, diagnosis)) return blocker;
  // This may pass: readings outlast an evicted pod by an interval or more.
  if (hasOtherGpuWork(member, diagnosis, moved)) return Blocker{BusyGpu};
  return ledger_.budgets.spend(pods);
}

std::optional<Blocker> NodeCheck::rehouse(const List<Pod>& pods) {
  if (auto blocker = blockerOfDrain(pods)) return blocker;
  for (const auto& pod : pods) {
    if (pod->priority < round_.autoscaler.priorityCutoff) continue;
    const Slot* slot = ledger_.capacity.place(
        *pod, {.faulty = false, .retiring = false, .preempting = pod->constraints().preempts});
    if (!slot) return Blocker{NoRoom, pod.get()};
    // The pod that takes its place will have to pass the gate.
    const PoolStock* pool = pod->requests.gpus() > 0 ? round_.stockOf(slot->pool) : nullptr;
    if (pool && exceedsCeiling(round_, ledger_, *pool, *pod))
      return Blocker{WouldBeHeld, pod.get()};
  }
  return std::nullopt;
}

// A gang that never started has nothing to break, so its pods need no other place.
std::optional<Blocker> NodeCheck::abandon(const List<Pod>& pods, const Diagnosis& diagnosis) const {
  for (const auto& pod : pods) {
    const auto stillWaits = [key = requestKey(*pod)](const Outcome& each) {
      return each.request.key == key && each.request.wait.pods > 0;
    };
    if (!pod->gang || std::ranges::none_of(outcomes_, stillWaits))
      return Blocker{RunsThere, pod.get()};
  }
  if (auto blocker = rules_.blockerOf(pods)) return blocker;
  for (const auto& pod : pods) {
    if (lacksReadings(*pod, diagnosis)) return Blocker{NoReadings, pod.get()};
  }
  return std::nullopt;
}

}  // namespace goodput::model::scaling
