#include "model/fleet.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "model/names.h"

namespace goodput::model {
namespace {

template <typename T>
List<T> validOldestFirst(List<T> claimants) {
  std::erase_if(claimants, [](const auto& each) { return !each->problem.empty(); });
  std::ranges::sort(claimants,
                    [](const auto& a, const auto& b) { return outranks(a->meta, b->meta); });
  return claimants;
}

template <typename T>
Shared<T> claim(const Node& node, const List<T>& oldestFirst, ByName<Conflict>& conflicts) {
  Shared<T> winner;
  for (const auto& claimant : oldestFirst) {
    if (!claimant->nodeSelector.matches(node.labels)) continue;
    if (!winner) {
      winner = claimant;
      continue;
    }
    auto& conflict = conflicts.try_emplace(claimant->meta.name, winner->meta.name).first->second;
    conflict.nodes.push_back(node.meta.name);
  }
  return winner;
}

bool bearsOurMarks(const Node& node) {
  return node.annotations.find(names::taintedBy) ||
         std::ranges::any_of(node.conditions, [](const NodeCondition& condition) {
           return condition.type.starts_with(names::conditionPrefix);
         });
}

struct Binding {
  std::size_t place;
  const Shared<Pod>* pod;
};

/// Gives each member its slice of one list, which keeps a fleet cheap to make and to copy.
void deal(const std::vector<Binding>& bindings, std::vector<FleetNode>& members,
          Frozen<Shared<Pod>> FleetNode::* hand) {
  std::vector<std::size_t> starts(members.size() + 1);
  for (const Binding& binding : bindings) ++starts[binding.place + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  List<Pod> sorted(bindings.size());
  std::vector<std::size_t> ends = starts;
  for (const auto& [place, pod] : bindings) sorted[ends[place]++] = *pod;

  const Frozen<Shared<Pod>> all(std::move(sorted));
  for (FleetNode& member : members) {
    member.*hand = all.slice(starts[member.place], ends[member.place] - starts[member.place]);
  }
}

void bindPods(const Frozen<Shared<Pod>>& pods, std::vector<FleetNode>& members) {
  std::unordered_map<std::string_view, std::size_t> places(members.size());
  for (const FleetNode& member : members) places.emplace(member.name(), member.place);

  std::vector<Binding> bound, withGpus;
  bound.reserve(pods.size());
  for (const auto& pod : pods) {
    if (pod->phase == Pod::Phase::Finished) continue;
    const auto found = places.find(pod->node);
    if (found == places.end()) continue;
    bound.push_back({found->second, &pod});
    if (pod->requests.gpus() > 0) withGpus.push_back(bound.back());
  }
  deal(bound, members, &FleetNode::pods);
  deal(withGpus, members, &FleetNode::gpuPods);
}

bool mounts(const Pod& pod, const Tier& tier, const Cluster& cluster) {
  const Constraints& constraints = pod.constraints();
  const auto matches = [&](const VolumeSource& source) { return tier.volumes.match(source); };
  return std::ranges::any_of(constraints.inlineVolumes, matches) ||
         std::ranges::any_of(constraints.claims, [&](const std::string& claim) {
           const VolumeSource* source = cluster.claims ? lookUp(*cluster.claims, claim) : nullptr;
           return source && matches(*source);
         });
}

std::vector<TierUse> tierUsesOf(const FleetNode& member, const Fleet& fleet) {
  if (fleet.volumeTiers.empty()) return {};
  std::vector<TierUse> uses;
  if (member.tier) uses.push_back({member.tier});
  for (const auto& pod : member.gpuPods) {
    for (const auto& tier : fleet.tiersOf(*pod, member.tier)) {
      const auto known = std::ranges::find(uses, tier, &TierUse::tier);
      (known != uses.end() ? *known : uses.emplace_back(tier)).gpus += pod->requests.gpus();
    }
  }
  if (member.tier && uses.size() == 1) return {};
  return uses;
}

/// What the tiers cost that are paid for while no node uses them.
double hourlyOfUnusedTiers(const Fleet& fleet) {
  double hourly = 0;
  for (const auto& tier : fleet.cluster.tiers) {
    if (fleet.nodesOnTier.contains(tier->meta.name)) continue;
    hourly += tier->stepHourly + (tier->volumes.empty() ? 0 : tier->fixedHourly);
  }
  return hourly;
}

void priceNodes(Fleet& fleet) {
  double priced = 0;
  for (FleetNode& member : fleet.members) {
    if (!member.pool || !fleet.isPriced(*member.pool)) continue;
    member.hourlyPrice = priceOf(*member.pool, member.node->labels);
    if (!member.hourlyPrice) continue;
    double& price = *member.hourlyPrice;
    member.forEachTier([&](const Tier& tier) {
      const int nodes = fleet.nodesOnTier.at(tier.meta.name);
      price += tier.hourlyPerNode(nodes) + tier.stepHourly / nodes;
    });
    ++priced;
  }
  const double unused = hourlyOfUnusedTiers(fleet);
  if (priced == 0) fleet.hourlyWithoutNodes = unused;
  for (FleetNode& member : fleet.members) {
    if (member.hourlyPrice) *member.hourlyPrice += unused / priced;
  }
}

}  // namespace

bool FleetNode::uses(const Tier& some) const {
  bool found = false;
  forEachTier([&](const Tier& each) { found |= &each == &some; });
  return found;
}

List<Tier> Fleet::tiersOf(const Pod& pod, const Shared<Tier>& poolTier) const {
  List<Tier> tiers;
  for (const auto& tier : volumeTiers) {
    if (mounts(pod, *tier, cluster)) tiers.push_back(tier);
  }
  if (tiers.empty() && poolTier) tiers.push_back(poolTier);
  return tiers;
}

bool Fleet::reads(const Pod& pod, const FleetNode& member, const Tier& tier) const {
  if (member.tierUses.empty()) return member.tier.get() == &tier;
  return std::ranges::any_of(tiersOf(pod, member.tier),
                             [&](const Shared<Tier>& each) { return each.get() == &tier; });
}

const FleetNode* Fleet::member(std::string_view name) const {
  const auto found = std::ranges::lower_bound(members, name, std::less<>(), &FleetNode::name);
  return found != members.end() && found->name() == name ? &*found : nullptr;
}

std::optional<double> Fleet::withStorage(const Pool& pool, std::optional<double> nodeHourly,
                                         int addedNodes) const {
  if (!nodeHourly || pool.storageTier.empty()) return nodeHourly;
  const auto tier = named(cluster.tiers, pool.storageTier);
  if (!tier) return std::nullopt;
  const int* nodes = lookUp(nodesOnTier, pool.storageTier);
  return *nodeHourly + tier->hourlyPerNode((nodes ? *nodes : 0) + addedNodes);
}

bool Fleet::isPriced(const Pool& pool) const {
  return (pool.nodeHourly || !pool.prices.empty()) && withStorage(pool, 0);
}

Fleet resolve(Cluster cluster) {
  Fleet fleet{.cluster = std::move(cluster)};
  const auto policies = validOldestFirst(fleet.cluster.policies);
  const auto pools = validOldestFirst(fleet.cluster.pools);

  fleet.members.reserve(fleet.cluster.nodes.size());
  for (const auto& node : fleet.cluster.nodes) {
    FleetNode member{.node = node,
                     .policy = claim(*node, policies, fleet.policyConflicts),
                     .pool = claim(*node, pools, fleet.poolConflicts)};
    if (member.pool) member.tier = named(fleet.cluster.tiers, member.pool->storageTier);
    if (member.policy || member.pool || node->allocatable.gpus() > 0 || bearsOurMarks(*node)) {
      fleet.members.push_back(std::move(member));
    }
  }
  if (!std::ranges::is_sorted(fleet.members, {}, &FleetNode::name)) {
    std::ranges::sort(fleet.members, {}, &FleetNode::name);
  }
  for (std::size_t place = 0; FleetNode & member : fleet.members) member.place = place++;
  bindPods(fleet.cluster.pods, fleet.members);

  for (const auto& tier : fleet.cluster.tiers) {
    if (!tier->volumes.empty()) fleet.volumeTiers.push_back(tier);
  }
  for (FleetNode& member : fleet.members) {
    member.tierUses = tierUsesOf(member, fleet);
    member.forEachTier([&](const Tier& tier) { ++fleet.nodesOnTier[tier.meta.name]; });
  }
  priceNodes(fleet);
  return fleet;
}

}  // namespace goodput::model
