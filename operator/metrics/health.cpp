#include <algorithm>

#include "api/spelling.h"
#include "operator/metrics/sections.h"

namespace goodput::app::metrics {
namespace {

using model::State;
using Standing = model::TaintRecord::Standing;

// A root cause comes before its symptoms, and one sick tier gives those to every node at once.
constexpr int mostFaultsPerNode = 3;

constexpr Metric nodes{"goodput_nodes", "Nodes, by pool and health."};
constexpr Metric nodeInfo{"goodput_node_info", "A node's pool, storage tier and policy."};
constexpr Metric nodeHealthy{"goodput_node_healthy",
                             "1 if the node is Healthy, 0 if Faulty; absent while Unknown."};
constexpr Metric faultStart{"goodput_node_fault_start_timestamp_seconds",
                            "When a check turned Faulty, for the node's three worst."};
constexpr Metric taintInfo{"goodput_node_taint_info",
                           "A taint that the node has or deserves, and its worst check."};
constexpr Metric taintUnknownStart{"goodput_node_taint_unknown_start_timestamp_seconds",
                                   "When a check that holds the node's taint turned Unknown."};
constexpr Metric policyEnforcing{
    "goodput_policy_enforcing",
    "Whether the policy is in Enforce mode and has the right to taint."};
constexpr Metric policyNodes{"goodput_policy_nodes", "Nodes that the policy has."};
constexpr Metric policyTaints{"goodput_policy_taints",
                              "The policy's nodes that have or deserve a taint, by standing."};
constexpr Metric policyMaxTaints{"goodput_policy_max_taints",
                                 "How many nodes the policy's budget.maxTainted allows."};
constexpr Metric policyWidespread{
    "goodput_policy_widespread_rules",
    "The policy's rules that fire on so many of its nodes that they add no taint."};

template <typename Enum>
std::string word(Enum value) {
  return std::string(api::spell(value));
}

template <typename Resource>
std::string nameOf(const model::Shared<Resource>& resource) {
  return resource ? resource->meta.name : "";
}

void addFaults(Page& page, const Labels& node, const model::Diagnosis& diagnosis) {
  int faults = 0;
  for (const model::Finding& finding : diagnosis.findings) {
    if (finding.state != State::Faulty || ++faults > mostFaultsPerNode) continue;
    const Labels fault{
        {"check", finding.check}, {"reason", finding.reason}, {"scope", word(finding.scope)}};
    page.add(faultStart, with(node, fault), timestamp(finding.since));
  }
}

void addTaint(Page& page, const Labels& node, const model::TaintRecord& record,
              const model::Diagnosis& diagnosis) {
  if (record.checks.empty()) return;
  page.add(taintInfo,
           with(node, {{"policy", record.policy},
                       {"standing", word(record.standing)},
                       {"check", record.checks.front()}}),
           1);
  const auto* blind = std::ranges::find_if(diagnosis.findings, [&](const model::Finding& finding) {
    return finding.state == State::Unknown && std::ranges::count(record.checks, finding.check) > 0;
  });
  if (record.standing == Standing::Tainted && blind != diagnosis.findings.end()) {
    page.add(taintUnknownStart, with(node, {{"check", blind->check}}), timestamp(blind->since));
  }
}

void addNode(Page& page, const model::FleetNode& member, const controllers::Health& health) {
  const Labels node{{"node", member.name()}};
  const model::Diagnosis& diagnosis = health.diagnosis->of(member);
  page.add(nodeInfo,
           with(node, {{"pool", nameOf(member.pool)},
                       {"tier", nameOf(member.tier)},
                       {"policy", nameOf(member.policy)}}),
           1);
  if (diagnosis.health != State::Unknown) {
    page.add(nodeHealthy, node, diagnosis.health == State::Healthy);
  }
  addFaults(page, node, diagnosis);
  if (const auto* record = model::lookUp(health.records, member.name())) {
    addTaint(page, node, *record, diagnosis);
  }
}

void addCensus(Page& page, const controllers::Health& health) {
  model::ByName<std::map<State, int>> census;
  for (const auto& pool : health.fleet->cluster.pools) census[pool->meta.name];
  for (const model::FleetNode& member : health.fleet->members) {
    ++census[nameOf(member.pool)][health.diagnosis->of(member).health];
  }
  for (auto& [pool, counts] : census) {
    for (const State state : {State::Healthy, State::Faulty, State::Unknown}) {
      page.add(nodes, {{"pool", pool}, {"health", word(state)}}, counts[state]);
    }
  }
}

void addPolicy(Page& page, const model::Policy& policy, const controllers::Health& health) {
  const Labels labels{{"policy", policy.meta.name}};
  const model::PolicyTally& tally = health.tallies.at(policy.meta.name);
  page.add(policyEnforcing, labels, policy.mode == model::Mode::Enforce && health.mayTaint);
  page.add(policyNodes, labels, tally.nodes);
  page.add(policyMaxTaints, labels, policy.budget.maxTainted.of(tally.nodes));
  for (const auto& [standing, count] : {std::pair(Standing::Tainted, tally.tainted),
                                        std::pair(Standing::WouldTaint, tally.wouldTaint),
                                        std::pair(Standing::HeldByBudget, tally.heldByBudget)}) {
    page.add(policyTaints, with(labels, {{"standing", word(standing)}}), count);
  }
  page.add(policyWidespread, labels, static_cast<double>(tally.widespread.size()));
}

}  // namespace

void addHealth(Page& page, const controllers::Health& health) {
  addCensus(page, health);
  for (const model::FleetNode& member : health.fleet->members) addNode(page, member, health);
  for (const auto& policy : health.fleet->cluster.policies) addPolicy(page, *policy, health);
}

}  // namespace goodput::app::metrics
