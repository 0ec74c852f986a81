#include <fmt/core.h>

#include <algorithm>

#include "model/checks/checks.h"

namespace goodput::model::checks {
namespace {

std::string nextStep(const Subject& subject) {
  return fmt::format("See the custom rule in the policy {}.", subject.member.policy->meta.name);
}

bool isAskedFor(const CustomSeries& series, const CustomRule::Metric& metric) {
  return series.metric == metric.name &&
         std::ranges::all_of(metric.labels.pairs(), [&](const Labels::Pair& wanted) {
           return std::ranges::any_of(series.labels, [&](const auto& label) {
             return label.first == wanted.first && label.second == wanted.second;
           });
         });
}

std::optional<Verdict> judge(const CustomRule::Metric& metric, const Subject& subject) {
  const auto boundsOf = [&](const CustomSeries& series) -> std::optional<Verdict> {
    const Reading value = metric.rate ? series.perSecond : series.value;
    if (!value || !isAskedFor(series, metric)) return std::nullopt;
    const auto outside = [&](const char* reason, const char* side, double bound) {
      return faulty(reason,
                    fmt::format("{} is {:.6g}{}, {} {:.6g}", series.name, *value,
                                metric.rate ? " a second" : "", side, bound),
                    nextStep(subject));
    };
    if (metric.above && value > metric.above) return outside("Above", "above", *metric.above);
    if (metric.below && value < metric.below) return outside("Below", "below", *metric.below);
    return healthy();
  };
  return Verdicts(subject).judge(subject.sample.custom, boundsOf).worst();
}

std::optional<Verdict> judge(const CustomRule::Condition& wanted, const Subject& subject) {
  const NodeCondition* condition = subject.member.node->condition(wanted.type);
  if (!condition) return subject.previous ? std::optional(healthy()) : std::nullopt;
  const auto evidence =
      fmt::format("the node's condition {} is {}{}{}", condition->type, condition->status,
                  condition->reason.empty() ? "" : ": ", condition->reason);
  if (condition->status == wanted.status) {
    return faulty("ConditionMet", evidence, nextStep(subject));
  }
  return condition->status == "Unknown" ? unknown("ConditionUnknown", evidence) : healthy();
}

}  // namespace

std::optional<Verdict> custom(const CustomRule& rule, const Subject& subject) {
  return std::visit([&](const auto& signal) { return judge(signal, subject); }, rule.signal);
}

}  // namespace goodput::model::checks
