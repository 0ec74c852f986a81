#include "model/health/widespread.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "model/checks/table.h"
#include "model/text.h"

namespace goodput::model {
namespace {

constexpr int fewestNodes = 4;

/// One check's findings over one policy's nodes.
struct Census {
  int nodes = 0;
  /// When each fault began, earliest first.
  std::vector<Time> onsets;
  int unknown = 0;
  int justRecovered = 0;
  /// Nodes with no finding, whose latest sample is older than the first fault.
  int unsampled = 0;
};

bool isOwnFault(const Finding& finding) {
  return finding.state == State::Faulty && finding.scope == Scope::Node;
}

/// By policy and then check: when each fault that may taint began.
using Onsets = ByName<ByName<std::vector<Time>>>;

Onsets onsetsOf(const Fleet& fleet, const FleetDiagnosis& diagnosis) {
  Onsets onsets;
  for (const FleetNode& member : fleet.members) {
    const Diagnosis& node = diagnosis.of(member);
    if (!member.policy || node.health != State::Faulty) continue;
    for (const Finding& finding : node.findings) {
      if (isOwnFault(finding)) {
        onsets[member.policy->meta.name][finding.check].push_back(finding.since);
      }
    }
  }
  return onsets;
}

Census takeCensus(const Fleet& fleet, const FleetDiagnosis& diagnosis, const Policy& policy,
                  std::string_view check, std::vector<Time> onsets, Time recently) {
  Census census{.onsets = std::move(onsets)};
  std::ranges::sort(census.onsets);
  for (const FleetNode& member : fleet.members) {
    if (member.policy.get() != &policy) continue;
    ++census.nodes;
    const Diagnosis& node = diagnosis.of(member);
    if (const Finding* finding = node.finding(check)) {
      census.unknown += finding->state == State::Unknown ? 1 : 0;
      census.justRecovered += finding->state == State::Healthy && finding->since > recently ? 1 : 0;
    } else if (!census.onsets.empty() && node.heardAt && *node.heardAt < census.onsets.front()) {
      ++census.unsampled;
    }
  }
  return census;
}

bool readsCustomMetric(const Policy& policy, std::string_view check) {
  return std::ranges::any_of(policy.customRules, [&](const CustomRule& custom) {
    return custom.rule.check == check && std::holds_alternative<CustomRule::Metric>(custom.signal);
  });
}

std::optional<WidespreadRule> judge(const Policy& policy, const std::string& check,
                                    const Census& census, const WidespreadRule* before) {
  const int threshold = std::max(fewestNodes, census.nodes / 2 + 1);
  WidespreadRule rule{check, static_cast<int>(census.onsets.size()), census.unknown, census.nodes};
  if (before && before->since && rule.faulty + census.unknown + census.justRecovered >= threshold) {
    rule.since = before->since;
  } else if (rule.faulty >= threshold) {
    rule.since = census.onsets[threshold - 1];
  } else if (!readsCustomMetric(policy, check) || rule.faulty + census.unsampled < threshold) {
    return std::nullopt;
  }
  return rule;
}

}  // namespace

std::string WidespreadRule::describe() const {
  return fmt::format("{} fires on {} of {}{}", check, faulty, counted(nodes, "node"),
                     unknown > 0 ? fmt::format(" and has no signal on {}", unknown) : "");
}

WidespreadRules findWidespread(const Fleet& fleet, const FleetDiagnosis& diagnosis,
                               const WidespreadRules& before, Duration samplingLag, Time now) {
  Onsets onsets = onsetsOf(fleet, diagnosis);
  for (const auto& [policy, rules] : before) {
    for (const WidespreadRule& rule : rules) onsets[policy].try_emplace(rule.check);
  }

  WidespreadRules found;
  for (const auto& policy : fleet.cluster.policies) {
    const std::string& name = policy->meta.name;
    for (auto& [check, times] : onsets[name]) {
      if (effectiveRuleOf(policy.get(), check).effect == Effect::None) continue;
      const Census census =
          takeCensus(fleet, diagnosis, *policy, check, std::move(times), now - samplingLag);
      if (auto rule = judge(*policy, check, census, lookUp(before, name, check))) {
        found[name].push_back(std::move(*rule));
      }
    }
  }
  return found;
}

const WidespreadRule* lookUp(const WidespreadRules& rules, std::string_view policy,
                             std::string_view check) {
  const auto* ofPolicy = lookUp(rules, policy);
  if (!ofPolicy) return nullptr;
  const auto found = std::ranges::find(*ofPolicy, check, &WidespreadRule::check);
  return found == ofPolicy->end() ? nullptr : &*found;
}

}  // namespace goodput::model
