#include "model/scaling/capacity/budgets.h"

#include <algorithm>

namespace goodput::model::scaling {
namespace {

bool selects(const DisruptionBudget& budget, const Pod& pod) {
  return budget.meta.ns == pod.meta.ns && budget.pods && budget.pods->matches(pod.labels);
}

/// The Eviction API looks at no budget for a pod that is not running.
bool isGuarded(const Pod& pod) { return pod.phase == Pod::Phase::Running && !pod.deleting; }

}  // namespace

DisruptionBudgets::DisruptionBudgets(const List<DisruptionBudget>& budgets) : budgets_(budgets) {
  for (const auto& budget : budgets) allowed_.push_back(budget->allowed);
}

bool DisruptionBudgets::covers(const Pod& pod) const {
  return std::ranges::any_of(budgets_, [&](const auto& each) { return selects(*each, pod); });
}

std::optional<Blocker> DisruptionBudgets::spend(const List<Pod>& pods) {
  using enum Blocker::Kind;
  std::vector<int> left = allowed_;
  for (const auto& pod : pods) {
    if (!isGuarded(*pod)) continue;
    const DisruptionBudget* first = nullptr;
    int* allowed = nullptr;
    for (std::size_t i = 0; i < left.size(); ++i) {
      const DisruptionBudget& budget = *budgets_[i];
      if (!selects(budget, *pod)) continue;
      if (first) return Blocker{TwoBudgets, pod.get(), first->meta.name, budget.meta.name};
      first = &budget;
      allowed = &left[i];
    }
    if (!first || (!pod->ready && first->freesUnreadyPods)) continue;
    if (--*allowed < 0) return Blocker{BudgetSpent, pod.get(), first->meta.key()};
  }
  allowed_ = std::move(left);
  return std::nullopt;
}

}  // namespace goodput::model::scaling
