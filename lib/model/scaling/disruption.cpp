#include "model/scaling/disruption.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "model/scaling/pods.h"

namespace goodput::model::scaling {
namespace {

bool covers(const DisruptionBudget& budget, const Pod& pod) {
  return budget.meta.ns == pod.meta.ns && budget.pods && budget.pods->matches(pod.labels);
}

bool asksNotToBeDisrupted(const Pod& pod, Time now) {
  const std::string_view value = pod.annotations["karpenter.sh/do-not-disrupt"];
  const auto span = parseDuration(value);
  return value == "true" || (span && now < runningSince(pod).value_or(now) + *span);
}

const std::string* volumeToLose(const Pod& pod) {
  std::string listed = fmt::format(
      ",{},", pod.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"]);
  std::erase(listed, ' ');
  for (const std::string& volume : pod.constraints().localVolumes) {
    if (listed.find(',' + volume + ',') == std::string::npos) return &volume;
  }
  return nullptr;
}

/// The count of a network device is all that there is to know of it. Any other extended resource
/// may be a GPU under another name, or be handed out by a scheduler's extender.
bool isKnownResource(std::string_view name) {
  return name.find('/') == std::string_view::npos || isGpu(name) || name.starts_with("rdma/") ||
         name == "vpc.amazonaws.com/efa" || name.starts_with("networking.gke.io.networks/");
}

/// The Eviction API looks at no budget for a pod that is not running.
bool isGuarded(const Pod& pod) { return pod.phase == Pod::Phase::Running && !pod.deleting; }

}  // namespace

Disruption::Disruption(const Snapshot& snapshot, Time now) : snapshot_(snapshot), now_(now) {
  for (const auto& budget : snapshot.budgets) allowed_.push_back(budget->allowed);
}

std::string Disruption::objectionTo(const List<Pod>& pods) const {
  for (const auto& pod : pods) {
    if (const auto objection = objectionOfOwner(*pod); !objection.empty()) {
      return fmt::format("{} {}", pod->meta.key(), objection);
    }
    if (const auto unmodelled = unmodelledOf(*pod); !unmodelled.empty()) {
      return fmt::format("{} might fit nowhere else, since Goodput does not model {}",
                         pod->meta.key(), unmodelled);
    }
  }
  return {};
}

std::string Disruption::objectionOfOwner(const Pod& pod) const {
  const auto safe = pod.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"];
  if (safe == "false") return "is marked as not safe to evict";
  if (safe == "on-completion") return "asks to be left until it completes";
  if (asksNotToBeDisrupted(pod, now_)) return "is marked do-not-disrupt";
  if (!snapshot_.mayEvict) return "needs an eviction, and permissions.evict is off";
  if (safe == "true") return {};

  if (pod.controllerKind.empty()) return "has no controller to make it again";
  if (const auto* volume = volumeToLose(pod)) return "would lose its volume " + *volume;
  if (pod.meta.ns == "kube-system" &&
      std::ranges::none_of(snapshot_.budgets,
                           [&](const auto& each) { return covers(*each, pod); })) {
    return "is a system pod with no disruption budget";
  }
  return {};
}

std::string Disruption::unmodelledOf(const Pod& pod) const {
  const Constraints& constraints = pod.constraints();
  if (!constraints.unmodelled.empty()) return "its " + constraints.unmodelled;
  if (!constraints.unmovable.empty()) return constraints.unmovable;
  for (const auto& [name, amount] : pod.requests.others) {
    if (!isKnownResource(name)) return "the resource " + name;
  }
  for (const std::string& claim : constraints.claims) {
    if (!snapshot_.sharedClaims.contains(claim)) return "where the claim " + claim + " can attach";
  }
  for (const auto& other : wideRepellers()) {
    if (repels(other->constraints().wideAntiAffinities, pod)) {
      return "the anti-affinity of " + other->meta.key();
    }
  }
  return {};
}

const List<Pod>& Disruption::wideRepellers() const {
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

std::string Disruption::spend(const List<Pod>& pods) {
  std::vector<int> left = allowed_;
  for (const auto& pod : pods) {
    if (!isGuarded(*pod)) continue;
    const DisruptionBudget* first = nullptr;
    int* allowed = nullptr;
    for (std::size_t i = 0; i < left.size(); ++i) {
      const DisruptionBudget& budget = *snapshot_.budgets[i];
      if (!covers(budget, *pod)) continue;
      if (first) {
        return fmt::format("no eviction of {} is granted under two disruption budgets, {} and {}",
                           pod->meta.key(), first->meta.name, budget.meta.name);
      }
      first = &budget;
      allowed = &left[i];
    }
    if (!first || (!pod->ready && first->freesUnreadyPods)) continue;
    if (--*allowed < 0) {
      return fmt::format("the disruption budget {} does not allow it", first->meta.key());
    }
  }
  allowed_ = std::move(left);
  return {};
}

}  // namespace goodput::model::scaling
