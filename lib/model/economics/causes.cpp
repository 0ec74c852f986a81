#include "model/economics/causes.h"

#include <algorithm>
#include <map>
#include <utility>

#include "model/checks/checks.h"
#include "model/checks/table.h"

namespace goodput::model {
namespace {

/// A tier's readers: the nodes that run GPU pods and report their reads.
struct TierReaders {
  double readMBps = 0;
  double nodes = 0;
  double gpus = 0;

  /// A full tier slows its heaviest readers, and gives each of them at least the mean share, be
  /// the shares by node or by GPU. So a pod is surely not among them if its whole node reads less
  /// than half of that.
  bool mayLimit(const PodUsage& pod, Reading nodeMBps) const {
    if (nodes == 0 || gpus <= 0) return true;
    return nodeMBps >= readMBps * std::min(1 / nodes, pod.held.gpus / gpus) / 2;
  }
};

std::map<const Tier*, TierReaders> readersByTier(const Usage& usage, const Fleet& fleet,
                                                 const FleetDiagnosis& diagnosis) {
  std::map<const Tier*, TierReaders> tiers;
  for (const NodeUsage& node : usage) {
    const FleetNode& member = fleet.members[node.place];
    member.forEachTier([&](const Tier& tier) {
      const Reading read = diagnosis.of(member).readFrom(tier, member).mbps;
      double gpus = 0;
      for (const PodUsage& pod : node.pods) {
        if (fleet.reads(*pod.pod, member, tier)) gpus += pod.held.gpus;
      }
      if (!read || gpus == 0) return;
      TierReaders& readers = tiers[&tier];
      readers.readMBps += *read;
      ++readers.nodes;
      readers.gpus += gpus;
    });
  }
  return tiers;
}

bool reportsCopying(const Pod& pod, const ByName<PodSample>& podSamples) {
  const PodSample* sample = lookUp(podSamples, pod.meta.key());
  return sample && reaches(sample->copyShare, checks::copyShareLimit, true);
}

// In a gang the slowest member sets the pace, so its trouble costs what the others lose by waiting.
void blameStragglers(Usage& usage) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<PodUsage*>> gangs;
  for (NodeUsage& node : usage) {
    for (PodUsage& each : node.pods) {
      if (each.pod->gang) gangs[{each.pod->meta.ns, each.pod->gang->name}].push_back(&each);
    }
  }
  const auto rank = [](const PodUsage* member) {
    return std::pair(member->scope != Scope::Node, severityRank(member->blame.cause));
  };
  for (const auto& [name, members] : gangs) {
    const PodUsage* straggler = nullptr;
    for (const PodUsage* member : members) {
      if (member->scope && (!straggler || rank(member) < rank(straggler))) straggler = member;
    }
    for (PodUsage* member : members) {
      if (!straggler || member->scope) continue;
      member->blame = straggler->blame;
      member->scope = straggler->scope;
    }
  }
}

}  // namespace

void assignCauses(Usage& usage, const Fleet& fleet, const FleetDiagnosis& diagnosis,
                  const ByName<PodSample>& podSamples) {
  auto readers = readersByTier(usage, fleet, diagnosis);
  for (NodeUsage& node : usage) {
    const FleetNode& member = fleet.members[node.place];
    const Diagnosis& found = diagnosis.of(member);
    if (!found.rootCause()) continue;

    for (PodUsage& pod : node.pods) {
      const Finding* cause = found.rootCause([&](const Finding& fault) {
        if (fault.reason == checkReasons::tierFull) {
          return std::ranges::any_of(fleet.tiersOf(*pod.pod, member.tier), [&](const auto& tier) {
            const TierLoad* load = lookUp(diagnosis.tiers, tier->meta.name);
            const bool full = member.tierUses.empty() || (load && load->saturated);
            return full && readers[tier.get()].mayLimit(pod, found.readFrom(*tier, member).mbps);
          });
        }
        // What one pod reports of its own copies says nothing about its neighbours.
        if (fault.reason == checkReasons::copying) return reportsCopying(*pod.pod, podSamples);
        // Nor does its stall, which is charged by its own GPUs' readings.
        return fault.check != checkNames::gpuStalled;
      });
      if (!cause) continue;
      pod.blame = {cause->check, cause->scope == Scope::Node ? member.name() : ""};
      pod.scope = cause->scope;
    }
  }
  blameStragglers(usage);
}

void assignStalls(Usage& usage) {
  bool found = false;
  for (NodeUsage& node : usage) {
    for (PodUsage& pod : node.pods) {
      if (!pod.stalled || pod.scope) continue;
      pod.blame = {std::string(checkNames::gpuStalled)};
      pod.scope = Scope::Workload;
      found = true;
    }
  }
  if (found) blameStragglers(usage);
}

}  // namespace goodput::model
