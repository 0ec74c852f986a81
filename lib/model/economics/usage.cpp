#include "model/economics/usage.h"

#include <algorithm>

#include "model/checks/table.h"
#include "model/economics/allocation.h"
#include "model/economics/causes.h"
#include "model/economics/power_levels.h"

namespace goodput::model {
namespace {

PodUsage usageOf(const Holding& holding, const Amount& capacity) {
  return {.pod = holding.pod,
          .held = capacity * holding.share,
          .productivity = holding.productivity,
          .utilization = holding.utilization,
          .power = holding.power,
          .coverage = holding.coverage,
          .stalled = holding.stalled,
          .memoryBound = holding.memoryBound,
          .ambiguous = holding.ambiguous};
}

/// By the GPUs' own readings, before causes and counters are known.
NodeUsage measureNode(const FleetNode& member, const Diagnosis& diagnosis) {
  const Allocation allocation = allocate(member, diagnosis);
  NodeUsage usage{
      .node = member.node,
      .pool = member.pool,
      .capacity = {1, allocation.cards, member.hourlyPrice.value_or(0)},
      .priced = member.hourlyPrice.has_value(),
      .measured = std::ranges::any_of(
          diagnosis.gpus, [](const GpuLoad& load) { return load.productivity.has_value(); }),
      .timeSliced = allocation.timeSliced,
      .place = member.place};
  if (diagnosis.health == State::Faulty) {
    const auto ofNode = [&](const Finding& each) {
      return each.scope == Scope::Node &&
             effectiveRuleOf(member.policy.get(), each.check).bearsOnHealth;
    };
    if (const Finding* fault = diagnosis.rootCause(ofNode)) {
      usage.fault = fault->check;
      usage.faultySince = fault->since;
    }
  }
  member.forEachTier([&](const Tier& tier) { usage.tierSized |= tier.sharedMBps.has_value(); });
  usage.pods.reserve(allocation.holdings.size());
  for (const Holding& holding : allocation.holdings) {
    usage.pods.push_back(usageOf(holding, usage.capacity));
  }

  PodUsage unclaimed = usageOf(allocation.unclaimed, usage.capacity);
  if (unclaimed.stalled) unclaimed.blame = {std::string(checkNames::gpuStalled)};
  usage.unallocated = splitOf(unclaimed);
  usage.unallocated.addBadput({std::string(checkNames::gpuMissing), member.name()},
                              usage.capacity * allocation.lost);
  usage.unallocated.idle += usage.capacity * allocation.idle;
  usage.unallocated.unmeasured += usage.capacity * allocation.unreported;
  return usage;
}

/// The share of its time that a GPU works, if it draws `working` then and `waiting` otherwise.
double shareAtWork(double power, double waiting, double working) {
  return std::clamp((power - waiting) / (working - waiting), 0.0, 1.0);
}

/// What the pod would draw at full speed; absent where that would be a guess.
Reading workingPowerOf(const PodUsage& pod, const Pool* pool, const PowerLevels* levels) {
  const PowerCurve curve = curveOf(pool);
  if (const Reading own = levels ? levels->of(*pod.pod, pool) : std::nullopt) {
    return *own >= curve.waiting + leastPowerAboveWaiting ? own : std::nullopt;
  }
  // A symptom of load may come with the job from its first step, and yet not slow it.
  if (pod.scope == Scope::Workload || pod.memoryBound) return std::nullopt;
  return curve.working;
}

/// Power sizes a loss only where a cause says that there is one.
void judgeByPower(PodUsage& pod, const Pool* pool, const PowerLevels* levels) {
  if (!pod.productivity || !pod.power) return;
  const PowerCurve curve = curveOf(pool);
  double& fraction = pod.productivity->fraction;
  if (const Reading working = pod.scope ? workingPowerOf(pod, pool, levels) : std::nullopt) {
    fraction = std::min(fraction, shareAtWork(*pod.power, curve.waiting, *working));
    pod.productivity->basis = Basis::Power;
  } else {
    pod.lowPower = std::max(0.0, fraction - shareAtWork(*pod.power, curve.waiting, curve.working));
  }
}

/// The job's own counter outranks what its GPUs suggest.
void judgeByProgress(PodUsage& pod, double rate, Reading bestRate) {
  const Reading declared = pod.pod->hints().referenceRate;
  const double reference = declared.value_or(bestRate.value_or(rate));
  const double fraction = reference > 0 ? std::min(1.0, rate / reference) : 0;
  pod.lowPower = 0;
  // A job that is starved from its first step must not be its own yardstick.
  const bool sizedByPower =
      pod.scope && pod.productivity && pod.productivity->basis == Basis::Power;
  if (!declared && sizedByPower && pod.productivity->fraction < fraction) return;
  if (declared) {
    pod.fractionByGpus = pod.productivity ? pod.productivity->fraction : pod.scope ? fraction : 1;
  }
  pod.productivity = {fraction, Basis::Progress};
  pod.coverage = 1;
  pod.ambiguous = false;
}

void judge(PodUsage& pod, const Pool* pool, const PodSample* sample, const PowerLevels* levels) {
  const bool counts = sample && sample->progressPerSecond;
  if (pod.stalled && counts && sample->progressPerSecond > 0) {
    pod.stalled = false;
    pod.productivity = {*pod.utilization, Basis::Utilization};
  }
  judgeByPower(pod, pool, levels);
  if (counts) judgeByProgress(pod, *sample->progressPerSecond, sample->bestProgressPerSecond);
}

}  // namespace

Usage measureUsage(const Fleet& fleet, const FleetDiagnosis& diagnosis,
                   const ByName<PodSample>& podSamples, const PowerLevels* levels) {
  Usage usage;
  usage.reserve(fleet.members.size());
  for (const FleetNode& member : fleet.members) {
    usage.push_back(measureNode(member, diagnosis.of(member)));
  }
  assignCauses(usage, fleet, diagnosis, podSamples);
  for (NodeUsage& node : usage) {
    for (PodUsage& pod : node.pods) {
      const auto* sample = podSamples.empty() ? nullptr : lookUp(podSamples, pod.pod->meta.key());
      judge(pod, node.pool.get(), sample, levels);
    }
  }
  assignStalls(usage);
  return usage;
}

void addEndedPods(Usage& usage, std::vector<EndedPod> pods, const Fleet& fleet,
                  const FleetDiagnosis& diagnosis) {
  for (EndedPod& each : pods) {
    const FleetNode* member = fleet.member(each.pod->node);
    if (!member) continue;
    NodeUsage& node = usage[member->place];
    const Cards cards = diagnosis.of(*member).cardsOf(*member->node);
    // The cache of pods may have yet to hear of its end.
    const bool listed = std::ranges::any_of(
        node.pods, [&](const PodUsage& held) { return held.pod->meta.uid == each.pod->meta.uid; });
    if (listed || cards.count <= 0) continue;
    each.held = node.capacity * std::min(1.0, cards.heldBy(each.pod->requests) / cards.count);
    node.endedPods.push_back(std::move(each));
  }
}

double hourlyWithoutNodes(const Fleet& fleet, const Pool& pool) {
  if (fleet.hourlyWithoutNodes <= 0 || !fleet.isPriced(pool)) return 0;
  const auto priced = std::ranges::count_if(
      fleet.cluster.pools, [&](const auto& each) { return fleet.isPriced(*each); });
  return fleet.hourlyWithoutNodes / static_cast<double>(priced);
}

Split splitOf(const PodUsage& usage) {
  if (!usage.productivity) return {.unmeasured = usage.held};
  const Amount measured = usage.held * usage.coverage;
  const double fraction = usage.productivity->fraction;
  Split split{.productive = measured * fraction,
              .unmeasured = usage.held * (1 - usage.coverage),
              .basis = usage.productivity->basis,
              .lowPower = measured * usage.lowPower};
  split.addBadput(usage.blame, measured * (1 - fraction));
  return split;
}

Split splitOf(const NodeUsage& usage) {
  Split split = usage.unallocated;
  for (const PodUsage& pod : usage.pods) split.add(splitOf(pod));
  return split;
}

}  // namespace goodput::model
