#include "model/economics/usage.h"

#include <algorithm>
#include <map>

#include "model/checks/checks.h"
#include "model/checks/table.h"
#include "model/economics/allocation.h"

namespace goodput::model {
namespace {

/// Prefers the job's own counter to what its GPUs suggest.
std::optional<Productivity> withProgress(std::optional<Productivity> byGpu, const Pod& pod,
                                         const PodSample* sample, bool storageTrouble) {
  if (!sample || !sample->progressPerSecond) return byGpu;
  const Reading declared = pod.hints().referenceRate;
  // A job that is starved from its first step must not be its own yardstick.
  const bool capped = !declared || storageTrouble;
  if (!declared && !byGpu) return std::nullopt;

  const double reference = declared.value_or(sample->bestProgressPerSecond.value_or(0));
  const double fraction = reference > 0 ? std::min(1.0, *sample->progressPerSecond / reference) : 0;
  if (capped && byGpu && byGpu->fraction < fraction) return byGpu;
  return Productivity{fraction, Basis::Progress};
}

/// What one pod reports of its own copies says nothing about its neighbours.
bool explains(const Finding& cause, const PodSample* sample) {
  return cause.reason != "Copying" ||
         (sample && reaches(sample->copyShare, checks::copyShareLimit, true));
}

NodeUsage measureNode(const Member& member, const Diagnosis& diagnosis,
                      const ByName<PodSample>& podSamples) {
  const Allocation allocation = allocate(member, diagnosis.gpus);
  NodeUsage usage{
      .node = member.node,
      .pool = member.pool,
      .capacity = {1, allocation.cards, member.hourlyPrice.value_or(0)},
      .priced = member.hourlyPrice.has_value(),
      .measured = std::ranges::any_of(
          diagnosis.gpus, [](const GpuLoad& load) { return load.productivity.has_value(); }),
      .place = member.place};

  const Finding* cause = diagnosis.rootCause();
  const bool storageTrouble =
      cause && std::ranges::any_of(diagnosis.findings, [](const Finding& each) {
        return each.state == State::Faulty && isStorageCause(each.check);
      });
  for (const Holding& holding : allocation.holdings) {
    const PodSample* sample =
        podSamples.empty() ? nullptr : lookUp(podSamples, holding.pod->meta.key());
    PodUsage& pod = usage.pods.emplace_back(PodUsage{
        .pod = holding.pod,
        .held = usage.capacity * holding.share,
        .productivity = withProgress(holding.productivity, *holding.pod, sample, storageTrouble),
        .utilization = holding.utilization});
    if (!cause || !explains(*cause, sample)) continue;
    pod.blame = {cause->check, cause->scope == Scope::Node ? member.name() : ""};
    pod.scope = cause->scope;
  }
  return usage;
}

// In a gang the slowest member sets the pace, so its fault costs what the others lose by waiting.
void blameStragglers(Usage& usage) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<PodUsage*>> gangs;
  for (NodeUsage& node : usage) {
    for (PodUsage& each : node.pods) {
      if (each.pod->gang) gangs[{each.pod->meta.ns, each.pod->gang->name}].push_back(&each);
    }
  }
  for (const auto& [name, members] : gangs) {
    const PodUsage* straggler = nullptr;
    for (const PodUsage* member : members) {
      if (member->scope != Scope::Node) continue;
      if (!straggler || severityRank(member->blame.cause) < severityRank(straggler->blame.cause)) {
        straggler = member;
      }
    }
    for (PodUsage* member : members) {
      if (!straggler || member->scope) continue;
      member->blame = straggler->blame;
      member->scope = Scope::Node;
    }
  }
}

}  // namespace

Usage measureUsage(const Fleet& fleet, const FleetDiagnosis& diagnosis,
                   const ByName<PodSample>& podSamples, const PowerLevels*) {
  Usage usage;
  usage.reserve(fleet.members.size());
  for (const Member& member : fleet.members) {
    usage.push_back(measureNode(member, diagnosis.of(member), podSamples));
  }
  blameStragglers(usage);
  return usage;
}

Split splitOf(const PodUsage& usage) {
  if (!usage.productivity) return {.unmeasured = usage.held};
  const double fraction = usage.productivity->fraction;
  Split split{.productive = usage.held * fraction, .basis = usage.productivity->basis};
  split.addBadput(usage.blame, usage.held * (1 - fraction));
  return split;
}

Split splitOf(const NodeUsage& usage) {
  Split split;
  double free = 1;
  for (const PodUsage& pod : usage.pods) {
    split.add(splitOf(pod));
    free -= pod.held.nodes;
  }
  (usage.measured ? split.idle : split.unmeasured) += usage.capacity * std::max(0.0, free);
  return split;
}

}  // namespace goodput::model
