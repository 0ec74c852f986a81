#include "model/checks/sharing.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/checks/subject.h"

namespace goodput::model {
namespace {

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

}  // namespace

SharedTroubles::SharedTroubles(const Fleet& fleet, const std::vector<const Diagnosis*>& diagnoses,
                               const ByName<TierLoad>& before)
    : sharedStalls_(widelyStalled(diagnoses)) {
  for (const auto& tier : fleet.cluster.tiers) {
    TierLoad& load = tiers_[tier->meta.name];
    for (std::size_t i = 0; i < diagnoses.size(); ++i) {
      if (fleet.members[i].tier != tier) continue;
      load.readMBps += diagnoses[i]->readMBps.value_or(0);
      load.measuredNodes += diagnoses[i]->readMBps ? 1 : 0;
      load.down |= hasStall(*diagnoses[i]) && allStallsAreShared(*diagnoses[i]);
    }
    const TierLoad* last = lookUp(before, tier->meta.name);
    load.saturated = tier->sharedMBps && reaches(load.readMBps, usedUpShare * *tier->sharedMBps,
                                                 last && last->saturated);
  }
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
  const TierLoad* load = member.tier ? &tiers_.at(member.tier->meta.name) : nullptr;
  const bool starved = load && load->saturated && diagnosis.readMBps > 0;
  if (!stalled && !starved) return std::nullopt;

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
    } else if (starved && finding.check == checkNames::remoteStorageSlow) {
      verdict =
          faulty(checkReasons::tierFull,
                 fmt::format("{}: its nodes read {:.0f} of the {:.0f} MB/s that they share",
                             member.tier->meta.name, load->readMBps, *member.tier->sharedMBps),
                 std::string(fasterStorage), Scope::Shared);
      finding.remembered = false;
    }
  }
  return findings;
}

}  // namespace goodput::model
