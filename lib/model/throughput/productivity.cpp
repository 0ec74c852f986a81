#include "model/throughput/productivity.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/checks/table.h"
#include "model/pods.h"

namespace goodput::model::throughput {
namespace {

constexpr int slicesPerWindow = 10;

std::string identityOf(const List<Tier>& tiers) {
  std::string identity;
  for (const auto& tier : tiers) {
    identity += fmt::format("{}{} {} {}", identity.empty() ? "" : ", ", tier->meta.name,
                            tier->perNodeMBps.value_or(0), tier->sharedMBps.value_or(0));
  }
  return identity;
}

/// What a pod's tiers mean for its estimate.
struct Storage {
  std::string identity;
  bool down = false;
};

Storage storageOf(const List<Tier>& tiers, const FleetDiagnosis& diagnosis) {
  return {identityOf(tiers), std::ranges::any_of(tiers, [&](const Shared<Tier>& tier) {
            const TierLoad* load = lookUp(diagnosis.tiers, tier->meta.name);
            return load && load->down;
          })};
}

/// Whether the pod's loss would pass by itself, stay behind on its node, or may be a neighbour's.
bool isExempt(const PodUsage& pod, const Diagnosis& node) {
  const Finding* cache = node.finding(checkNames::coldCache);
  return pod.scope == Scope::Node || pod.ambiguous || (cache && cache->state == State::Faulty);
}

double fractionOf(const PodUsage& pod) {
  const bool headroom = isServing(*pod.pod) && !(pod.scope && isStorageCause(pod.blame.cause));
  return headroom ? 1 : pod.productivity->fraction;
}

void addUp(const std::vector<Slice>& slices, Slice& sum) {
  for (const Slice& slice : slices) {
    sum.held += slice.held;
    sum.productive += slice.productive;
    sum.lostToTier += slice.lostToTier;
  }
}

}  // namespace

void Productivities::learn(const Averaging& averaging, const Fleet& fleet,
                           const FleetDiagnosis& diagnosis, const Usage& usage, Duration elapsed,
                           Time now) {
  for (auto& [workload, history] : histories_) history.measuredPods = history.unmeasuredPods = 0;

  std::map<List<Tier>, Storage> known;
  for (const NodeUsage& node : usage) {
    const FleetNode& member = fleet.members[node.place];
    const Diagnosis& findings = diagnosis.of(member);

    for (const PodUsage& pod : node.pods) {
      const auto started = runningSince(*pod.pod);
      if (!started || now < *started + averaging.startupGrace || pod.pod->deleting) continue;
      History& history = histories_[*pod.pod->workload];
      ++(pod.productivity ? history.measuredPods : history.unmeasuredPods);
      const auto [storage, isNew] = known.try_emplace(fleet.tiersOf(*pod.pod, member.tier));
      if (isNew) storage->second = storageOf(storage->first, diagnosis);
      if (!pod.productivity || storage->second.down || isExempt(pod, findings)) continue;

      auto& slices = history.slices[storage->second.identity];
      if (slices.empty() || now >= slices.back().start + averaging.window / slicesPerWindow) {
        slices.push_back({now});
      }
      const double held = pod.held.gpus * toSeconds(elapsed);
      const double fraction = fractionOf(pod);
      slices.back().held += held;
      slices.back().productive += held * fraction;
      if (pod.blame.cause == checkNames::remoteStorageSlow)
        slices.back().lostToTier += held * (1 - fraction);
      if (fraction < 0.9) history.cause = pod.scope ? pod.blame.cause : "";
    }
  }
  forgetBefore(now - averaging.window);
}

void Productivities::forgetBefore(Time horizon) {
  for (auto& [workload, history] : histories_) {
    for (auto& [tier, slices] : history.slices) {
      std::erase_if(slices, [&](const Slice& slice) { return slice.start < horizon; });
    }
    std::erase_if(history.slices, [](const auto& entry) { return entry.second.empty(); });
  }
  std::erase_if(histories_, [](const auto& entry) {
    return entry.second.slices.empty() && entry.second.unmeasuredPods == 0;
  });
}

Productivity Productivities::of(const Workload& workload, const List<Tier>& tiers) const {
  const auto found = histories_.find(workload);
  if (found == histories_.end()) return {};
  const History& history = found->second;
  const auto* here = lookUp(history.slices, identityOf(tiers));

  Slice sum;
  for (const auto& [identity, slices] : history.slices) {
    if (!here || here == &slices) addUp(slices, sum);
  }
  if (sum.held <= 0) return {};
  const double whenFed = (sum.productive + sum.lostToTier) / sum.held;
  return {here ? sum.productive / sum.held : whenFed, whenFed, !here, history.cause};
}

double Productivities::lowest(const Workload& workload) const {
  double lowest = 1;
  const auto found = histories_.find(workload);
  if (found == histories_.end()) return lowest;
  for (const auto& [identity, slices] : found->second.slices) {
    Slice sum;
    addUp(slices, sum);
    if (sum.held > 0) lowest = std::min(lowest, sum.productive / sum.held);
  }
  return lowest;
}

bool Productivities::blindTo(const Workload& workload) const {
  const auto found = histories_.find(workload);
  return found != histories_.end() && found->second.measuredPods == 0 &&
         found->second.unmeasuredPods > 0;
}

void Productivities::save(Checkpoint::OfWorkload& saved) const {
  const auto found = histories_.find(saved.workload);
  if (found == histories_.end()) return;
  saved.slices = found->second.slices;
  saved.cause = found->second.cause;
}

void Productivities::restore(const Checkpoint::OfWorkload& saved) {
  if (!saved.slices.empty()) histories_[saved.workload] = {saved.slices, saved.cause};
}

}  // namespace goodput::model::throughput
