#include "model/scaling/removal/eviction_rules.h"

#include <string>
#include <unordered_set>

#include "model/pods.h"

namespace goodput::model::scaling {
namespace {

using enum Blocker::Kind;

bool asksNotToBeDisrupted(const Pod& pod, Time now) {
  const std::string_view value = pod.annotations["karpenter.sh/do-not-disrupt"];
  const auto span = parseDuration(value);
  return value == "true" || (span && now < runningSince(pod).value_or(now) + *span);
}

const std::string* volumeToLose(const Pod& pod) {
  std::string listed = ",";
  listed += pod.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"];
  listed += ',';
  std::erase(listed, ' ');
  for (const std::string& volume : pod.constraints().localVolumes) {
    if (listed.find(',' + volume + ',') == std::string::npos) return &volume;
  }
  return nullptr;
}

/// The count of a network device is all that there is to know of it. Any other extended resource
/// may be a GPU under another name, or be handed out by a scheduler's extender.
bool isKnownResource(const Resources::Other& resource) {
  const std::string_view name = resource.name;
  return name.find('/') == std::string_view::npos || resource.isGpu() ||
         name.starts_with("rdma/") || name == "vpc.amazonaws.com/efa" ||
         name.starts_with("networking.gke.io.networks/");
}

}  // namespace

std::optional<Blocker> EvictionRules::blockerOf(const List<Pod>& pods) const {
  for (const auto& pod : pods) {
    if (auto blocker = wishOfOwner(*pod)) return blocker;
    if (auto blocker = unmodelled(*pod)) return blocker;
  }
  return std::nullopt;
}

std::optional<Blocker> EvictionRules::wishOfOwner(const Pod& pod) const {
  const auto safe = pod.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"];
  if (safe == "false") return Blocker{NotSafeToEvict, &pod};
  if (safe == "on-completion") return Blocker{UntilCompletion, &pod};
  if (asksNotToBeDisrupted(pod, now_)) return Blocker{DoNotDisrupt, &pod};
  if (!snapshot_.mayEvict) return Blocker{NoPermission, &pod};
  if (safe == "true") return std::nullopt;

  if (pod.controllerKind.empty()) return Blocker{NoController, &pod};
  if (const auto* volume = volumeToLose(pod)) return Blocker{LocalVolume, &pod, *volume};
  if (pod.meta.ns == "kube-system" && !budgets_.covers(pod)) return Blocker{SystemPod, &pod};
  return std::nullopt;
}

std::optional<Blocker> EvictionRules::unmodelled(const Pod& pod) const {
  const Constraints& constraints = pod.constraints();
  if (!constraints.unmodelled.empty()) return Blocker{OwnConstraint, &pod, constraints.unmodelled};
  if (!constraints.unmovable.empty()) return Blocker{Unmovable, &pod, constraints.unmovable};
  for (const Resources::Other& each : pod.requests.others) {
    if (!isKnownResource(each)) return Blocker{UnknownResource, &pod, each.name};
  }
  for (const std::string& claim : constraints.claims) {
    if (!snapshot_.sharedClaims.contains(claim)) return Blocker{AttachedVolume, &pod, claim};
  }
  for (const auto& other : wideRepellers()) {
    if (repels(other->constraints().wideAntiAffinities, pod)) {
      return Blocker{OthersAntiAffinity, &pod, other->meta.key()};
    }
  }
  return std::nullopt;
}

const List<Pod>& EvictionRules::wideRepellers() const {
  if (wideRepellers_) return *wideRepellers_;
  List<Pod>& repellers = wideRepellers_.emplace();
  std::unordered_set<const Constraints*> seen;
  for (const auto& pod : snapshot_.fleet.cluster.pods) {
    // The scheduler heeds the anti-affinity only of pods that have a node.
    if (pod->node.empty() || pod->phase == Pod::Phase::Finished) continue;
    if (pod->constraints().wideAntiAffinities.empty()) continue;
    if (seen.insert(pod->constrained.get()).second) repellers.push_back(pod);
  }
  return repellers;
}

}  // namespace goodput::model::scaling
