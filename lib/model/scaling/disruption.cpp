#include "model/scaling/disruption.h"

#include <fmt/core.h>

#include <algorithm>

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

}  // namespace

Disruption::Disruption(const Snapshot& snapshot, Time now) : snapshot_(snapshot), now_(now) {
  for (const auto& budget : snapshot.budgets) allowed_.push_back(budget->allowed);
}

std::string Disruption::objectionTo(const Pod& pod) const {
  const auto because = [&](std::string_view why) {
    return fmt::format("{} {}", pod.meta.key(), why);
  };
  const auto safe = pod.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"];
  if (safe == "false") return because("is marked as not safe to evict");
  if (safe == "on-completion") return because("asks to be left until it completes");
  if (asksNotToBeDisrupted(pod, now_)) return because("is marked do-not-disrupt");
  if (!snapshot_.mayEvict) return because("needs an eviction, and permissions.evict is off");
  if (safe == "true") return {};

  if (pod.controllerKind.empty()) return because("has no controller to make it again");
  if (const auto* volume = volumeToLose(pod)) return because("would lose its volume " + *volume);
  if (pod.meta.ns == "kube-system" &&
      std::ranges::none_of(snapshot_.budgets,
                           [&](const auto& each) { return covers(*each, pod); })) {
    return because("is a system pod with no disruption budget");
  }
  return {};
}

std::string Disruption::spend(const List<Pod>& pods) {
  std::vector<int> left = allowed_;
  for (const auto& pod : pods) {
    for (std::size_t i = 0; i < left.size(); ++i) {
      const DisruptionBudget& budget = *snapshot_.budgets[i];
      if (covers(budget, *pod) && left[i]-- <= 0) {
        return fmt::format("the disruption budget {} does not allow it", budget.meta.key());
      }
    }
  }
  allowed_ = std::move(left);
  return {};
}

}  // namespace goodput::model::scaling
