#include "model/replicas/replica.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/checks/table.h"
#include "model/economics/power_levels.h"
#include "model/text.h"

namespace goodput::model::replicas {
namespace {

/// Whether its GPUs are known to do about as much as their utilisation claims.
bool keepsUp(const PodUsage* usage) {
  constexpr double leastShare = 0.9;
  if (!usage || !usage->productivity) return false;
  // Utilisation is the basis where no cause touches the pod, or where its power is not known.
  if (usage->productivity->basis == Basis::Utilization) return !usage->scope;
  return usage->productivity->fraction >= leastShare * usage->utilization.value_or(1);
}

void noteCause(Replica& replica, const std::string& check, Scope scope, bool hurts) {
  if (!hurts) return;
  if (replica.stall.empty() && isStorageCause(check)) replica.stall = check;
  if (replica.mishap.empty() && (scope == Scope::Node || check == checkNames::coldCache)) {
    replica.mishap = check;
  }
}

}  // namespace

List<Pod> podsOf(const Target& target, const std::optional<Selector>& selector,
                 const Fleet& fleet) {
  List<Pod> pods;
  for (const auto& pod : fleet.cluster.pods) {
    if (pod->meta.ns != target.ns || pod->deleting || pod->phase == Pod::Phase::Finished) continue;
    const bool owned = pod->workload->kind == target.kind && pod->workload->name == target.name;
    if (selector ? selector->matches(pod->labels) : owned) pods.push_back(pod);
  }
  return pods;
}

Replica examine(const Shared<Pod>& pod, const Fleet& fleet, const FleetDiagnosis& diagnosis,
                const Usage& usage, Reading progressPerSecond) {
  Replica replica{.pod = pod, .progressPerSecond = progressPerSecond};
  const FleetNode* member = fleet.member(pod->node);
  if (!member) return replica;
  const NodeUsage& node = usage.at(member - fleet.members.data());
  const auto found = std::ranges::find(node.pods, pod, &PodUsage::pod);
  const PodUsage* own = found == node.pods.end() ? nullptr : &*found;

  // A scrub or a busy disk under a replica that keeps up must not hide its real load.
  const bool lags = !keepsUp(own);
  for (const Finding& finding : diagnosis.of(pod->node).findings) {
    if (finding.state != State::Faulty) continue;
    const bool fault = effectiveRuleOf(member->policy.get(), finding.check).bearsOnHealth;
    noteCause(replica, finding.check, finding.scope, fault || lags);
    if (replica.stall == finding.check) replica.bornStalled = pod->meta.created > finding.since;
  }
  if (!own) return replica;
  // A gang's member also waits for the faults of the others.
  if (own->scope) noteCause(replica, own->blame.cause, *own->scope, lags);

  replica.utilization = own->utilization;
  replica.gpus = own->held.gpus * (node.pool ? node.pool->relativeSpeed : 1);
  if (own->productivity) replica.productiveGpus = replica.gpus * own->productivity->fraction;
  if (own->power)
    replica.workingPower = replica.gpus * (*own->power - curveOf(node.pool.get()).waiting);
  if (node.priced) replica.hourlyCost = own->held.cost;
  return replica;
}

std::string describeStalls(const std::vector<Replica>& replicas) {
  std::vector<std::string> stalls;
  for (const Replica& replica : replicas) {
    if (!replica.stall.empty()) stalls.push_back(replica.stall + " on " + replica.pod->node);
  }
  if (stalls.empty()) return {};
  std::ranges::sort(stalls);
  return fmt::format("Storage stalls {}: {}.", counted(std::ssize(stalls), "replica"),
                     listSome(stalls));
}

}  // namespace goodput::model::replicas
