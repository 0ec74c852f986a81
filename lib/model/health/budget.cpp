#include "model/health/budget.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/text.h"

namespace goodput::model {

std::string Budget::domainOf(const Node& node) const {
  return limits_.perDomain ? std::string(node.labels[limits_.perDomain->topologyKey]) : "";
}

void Budget::count(const Node& node, bool tainted, const std::vector<Time>& offences) {
  for (Tally* tally : {&all_, &domains_[domainOf(node)]}) {
    ++tally->nodes;
    if (tainted) ++tally->tainted;
  }
  for (const Time offence : offences) {
    if (now_ - offence < 1min) lastMinute_.push_back(offence);
  }
}

void Budget::countReplaced(const std::string& domain) {
  ++all_.tainted;
  ++domains_[domain].tainted;
}

void Budget::countLeaving(const Node& node) {
  ++all_.leaving;
  ++domains_.at(domainOf(node)).leaving;
}

bool Budget::isRateUsedUp() const {
  return std::cmp_greater_equal(lastMinute_.size(), limits_.maxNewPerMinute);
}

std::optional<std::string> Budget::refusal(const Node& node) const {
  if (const int most = limits_.maxTainted.of(all_.nodes); all_.tainted >= most) {
    return fmt::format("budget.maxTainted allows {} of {}", most, counted(all_.nodes, "node"));
  }
  if (limits_.perDomain) {
    const std::string domain = domainOf(node);
    const Tally& tally = domains_.at(domain);
    if (const int most = limits_.perDomain->maxTainted.of(tally.nodes); tally.tainted >= most) {
      return fmt::format("budget.perDomain allows {} of {} with {}={}", most,
                         counted(tally.nodes, "node"), limits_.perDomain->topologyKey, domain);
    }
  }
  if (isRateUsedUp())
    return fmt::format("budget.maxNewPerMinute allows {}", limits_.maxNewPerMinute);
  return std::nullopt;
}

std::optional<Budget::Shortfall> Budget::shortfall(const Node& node) const {
  if (isRateUsedUp()) return std::nullopt;
  const auto under = [](const Quota& quota, const Tally& tally) {
    return std::max(0, tally.tainted - tally.leaving + 1 - quota.of(tally.nodes));
  };
  const auto& perDomain = limits_.perDomain;
  return Shortfall{under(limits_.maxTainted, all_),
                   perDomain ? under(perDomain->maxTainted, domains_.at(domainOf(node))) : 0};
}

void Budget::spend(const Node& node) {
  ++all_.tainted;
  ++domains_.at(domainOf(node)).tainted;
  lastMinute_.push_back(now_);
}

std::optional<Time> Budget::rateFreesAt() const {
  if (lastMinute_.empty() || !isRateUsedUp()) return std::nullopt;
  return std::ranges::min(lastMinute_) + 1min;
}

}  // namespace goodput::model
