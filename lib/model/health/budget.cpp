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
  if (std::cmp_greater_equal(lastMinute_.size(), limits_.maxNewPerMinute)) {
    return fmt::format("budget.maxNewPerMinute allows {}", limits_.maxNewPerMinute);
  }
  return std::nullopt;
}

void Budget::spend(const Node& node) {
  ++all_.tainted;
  ++domains_.at(domainOf(node)).tainted;
  lastMinute_.push_back(now_);
}

std::optional<Time> Budget::rateFreesAt() const {
  if (lastMinute_.empty() || std::cmp_less(lastMinute_.size(), limits_.maxNewPerMinute)) {
    return std::nullopt;
  }
  return std::ranges::min(lastMinute_) + 1min;
}

}  // namespace goodput::model
