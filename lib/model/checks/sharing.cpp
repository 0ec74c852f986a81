#include "model/checks/sharing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/checks/subject.h"

namespace goodput::model {
namespace {

/// A GPU at this much of full speed is fed.
constexpr double fedShare = 0.8;
/// Some job is always starting up, so starving nodes count once they read this much of the traffic.
constexpr double starvingShare = 0.1;

// One hung client is that node's fault. So are a few among thousands.
ByName<int> widelyStalled(const std::vector<const Diagnosis*>& diagnoses) {
  ByName<int> stalled;
  std::map<std::string_view, int> probed;
  for (const Diagnosis* diagnosis : diagnoses) {
    for (const ProbedMount& mount : diagnosis->mounts) {
      ++probed[mount.identity];
      if (mount.stalled) ++stalled[mount.identity];
    }
  }
  std::erase_if(stalled, [&](const auto& entry) {
    return entry.second < 2 || entry.second * 10 < probed[entry.first];
  });
  return stalled;
}

bool hasStall(const Diagnosis& diagnosis) {
  return std::ranges::any_of(diagnosis.mounts, &ProbedMount::stalled);
}

/// Whether fewer of the node's GPUs are at work than its pods hold. Absent with no pod or reading.
std::optional<bool> starves(const FleetNode& member, const Diagnosis& diagnosis) {
  if (member.gpuPods.empty() || diagnosis.gpus.empty()) return std::nullopt;
  const PowerCurve curve = member.pool ? member.pool->power : PowerCurve{};
  const double fedPower = std::lerp(curve.waiting, curve.working, fedShare);
  double idle = 0;
  for (const auto& pod : member.gpuPods) idle += pod->requests.gpus();
  idle /= diagnosis.cardsOf(*member.node).replicas;
  for (const GpuLoad& gpu : diagnosis.gpus) {
    if (gpu.utilization >= fedShare && (gpu.memoryBound || gpu.power.value_or(1) >= fedPower))
      idle -= 1;
  }
  return idle > 0;
}

}  // namespace

SharedTroubles::SharedTroubles(const Fleet& fleet, const std::vector<const Diagnosis*>& diagnoses,
                               const ByName<TierLoad>& before)
    : sharedStalls_(widelyStalled(diagnoses)) {
  for (const auto& tier : fleet.cluster.tiers) {
    const TierLoad* last = lookUp(before, tier->meta.name);
    tiers_[tier->meta.name] = loadOf(*tier, fleet, diagnoses, last && last->saturated);
  }
}

TierLoad SharedTroubles::loadOf(const Tier& tier, const Fleet& fleet,
                                const std::vector<const Diagnosis*>& diagnoses,
                                bool wasSaturated) const {
  TierLoad load;
  double doubtfulMBps = 0;
  double starvedMBps = 0;
  for (const FleetNode& member : fleet.members) {
    const Diagnosis& diagnosis = *diagnoses[member.place];
    const TierRead read = diagnosis.readFrom(tier, member);
    load.down |= read.stalled && hasStall(diagnosis) && allStallsAreShared(diagnosis);
    if (!read.mbps) continue;
    load.readMBps += *read.mbps;
    ++load.measuredNodes;
    const auto starved =
        read.guessed || tier.provenMBps ? starves(member, diagnosis) : std::nullopt;
    if (starved == true) starvedMBps += *read.mbps;
    if (starved == false && read.guessed) doubtfulMBps += *read.mbps;
  }
  const bool starving = starvedMBps > starvingShare * load.readMBps;
  load.doubtful = !starving && doubtfulMBps > load.readMBps / 2;
  // While its readers starve, a tier has only the bandwidth that it has been seen to deliver.
  const auto limit = starving && tier.provenMBps ? tier.provenMBps : tier.sharedMBps;
  load.saturated =
      limit && !load.doubtful && reaches(load.readMBps, usedUpShare * *limit, wasSaturated);
  return load;
}

bool SharedTroubles::allStallsAreShared(const Diagnosis& diagnosis) const {
  return std::ranges::all_of(diagnosis.mounts, [&](const ProbedMount& mount) {
    return !mount.stalled || sharedStalls_.contains(mount.identity);
  });
}

std::optional<std::vector<Finding>> SharedTroubles::widen(const Diagnosis& diagnosis,
                                                          const FleetNode& member) const {
  const bool stalled =
      !sharedStalls_.empty() && hasStall(diagnosis) && allStallsAreShared(diagnosis);
  const Tier* full = nullptr;
  member.forEachTier([&](const Tier& tier) {
    if (tiers_.at(tier.meta.name).saturated && diagnosis.readFrom(tier, member).mbps > 0)
      full = &tier;
  });
  if (!stalled && !full) return std::nullopt;

  std::vector<Finding> findings = diagnosis.findings.thawed();
  for (Finding& finding : findings) {
    Verdict& verdict = finding;
    if (stalled && finding.check == checkNames::mountStalled && finding.state == State::Faulty &&
        !finding.remembered) {
      verdict.reason = "StalledOnManyNodes";
      verdict.scope = Scope::Shared;
      verdict.evidence += ", and hangs on other nodes too";
      verdict.nextStep =
          "Check the storage service and the network to it; this node is not at fault.";
    } else if (full && finding.check == checkNames::remoteStorageSlow) {
      verdict = faulty(
          checkReasons::tierFull,
          fmt::format("{}: its nodes read {:.0f} of the {:.0f} MB/s that they share",
                      full->meta.name, tiers_.at(full->meta.name).readMBps, *full->sharedMBps),
          std::string(fasterStorage), Scope::Shared);
      finding.remembered = false;
    }
  }
  return findings;
}

}  // namespace goodput::model
