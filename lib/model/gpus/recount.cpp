#include "model/gpus/recount.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>

namespace goodput::model {
namespace {

using Device = ResourceSlice::Device;

template <typename T>
std::span<const Shared<T>> itemsOf(const Shared<List<T>>& list) {
  return list ? std::span(*list) : std::span<const Shared<T>>();
}

/// Each node's slices, at their pool's newest generation.
class Inventory {
 public:
  explicit Inventory(const Devices& devices) {
    for (const auto& slice : itemsOf(devices.slices)) {
      if (!slice->node.empty()) byNode_[slice->node].push_back(slice.get());
    }
    for (auto& [node, slices] : byNode_) {
      std::erase_if(slices, [all = slices](const ResourceSlice* slice) {
        return std::ranges::any_of(all, [&](const ResourceSlice* other) {
          return samePool(*slice, *other) && other->generation > slice->generation;
        });
      });
    }
  }

  std::span<const ResourceSlice* const> of(std::string_view node) const {
    const auto found = byNode_.find(node);
    return found == byNode_.end() ? std::span<const ResourceSlice* const>() : found->second;
  }

  bool isComplete(std::string_view node) const {
    return std::ranges::all_of(of(node), [&](const ResourceSlice* slice) {
      const auto inPool = [&](const ResourceSlice* other) { return samePool(*slice, *other); };
      return std::ranges::count_if(of(node), inPool) >= slice->slicesInPool;
    });
  }

  const Device* find(std::string_view node, const ResourceClaim::Result& result) const {
    for (const ResourceSlice* slice : of(node)) {
      if (*slice->driver != result.driver) continue;
      for (const Device& device : slice->devices) {
        if (*device.name == result.device) return &device;
      }
    }
    return nullptr;
  }

 private:
  static bool samePool(const ResourceSlice& a, const ResourceSlice& b) {
    return a.driver == b.driver && a.pool == b.pool;
  }

  std::unordered_map<std::string_view, std::vector<const ResourceSlice*>> byNode_;
};

/// A card that can be partitioned lists itself and every slice that it could be cut into. Those
/// overlap, so it counts once, as whole. Only a card that is not listed whole counts by its slices.
void addDevices(Node& node, std::span<const ResourceSlice* const> slices) {
  std::set<CardId> whole, tainted, counted;
  for (const ResourceSlice* slice : slices) {
    for (const Device& device : slice->devices) {
      if (device.sevenths > 0) continue;
      whole.insert(device.card);
      if (device.tainted) tainted.insert(device.card);
    }
  }
  std::map<CardId, int> sevenths;
  for (const ResourceSlice* slice : slices) {
    for (const Device& device : slice->devices) {
      const bool sliced = !whole.contains(device.card);
      if (sliced ? (sevenths[device.card] += device.sevenths) > 7
                 : !counted.insert(device.card).second)
        continue;
      const Resources::Other one{resourceOfDriver(*slice->driver, sliced), 1,
                                 sliced ? device.sevenths / 7.0 : 1};
      node.capacity.add(one);
      if (sliced ? !device.tainted : !tainted.contains(device.card)) node.allocatable.add(one);
    }
  }
  node.cardsOfClaims = static_cast<int>(whole.size() + sevenths.size());
}

void addOtherNames(Node& node, std::span<const ResourceSlice* const> slices,
                   const Devices& devices) {
  const auto serve = [&](std::string_view name, double amount) {
    const std::string entry = std::string(servedByClaims).append(name);
    if (node.allocatable.get(entry) == 0) node.allocatable.add(entry, amount);
  };
  for (const auto& each : itemsOf(devices.classes)) {
    if (!each->extendedName.empty())
      serve(each->extendedName, node.allocatable.get(each->resource));
  }
  for (const ResourceSlice* slice : slices) {
    if (std::ranges::all_of(slice->devices, [](const Device& each) { return each.sevenths == 0; }))
      continue;
    serve(resourceOfDriver(*slice->driver, true),
          7 * node.allocatable.get(resourceOfDriver(*slice->driver)));
  }
}

const ResourceClaim* findClaim(const Shared<List<ResourceClaim>>& list, std::string_view ns,
                               std::string_view name) {
  const auto all = itemsOf(list);
  const auto keyOf = [](const Shared<ResourceClaim>& each) {
    return std::pair<std::string_view, std::string_view>(each->meta.ns, each->meta.name);
  };
  const auto found = std::ranges::lower_bound(all, std::pair(ns, name), {}, keyOf);
  return found != all.end() && keyOf(*found) == std::pair(ns, name) ? found->get() : nullptr;
}

const ResourceClaim* findClaim(const Devices& devices, const Pod& pod,
                               const ClaimReference& claim) {
  return findClaim(claim.isTemplate ? devices.templates : devices.claims, pod.meta.ns, claim.name);
}

/// Works out what pods' claims come to.
class Claimants {
 public:
  /// `pods` are all that may share a claim.
  Claimants(const Devices& devices, std::span<const Shared<Pod>> pods) : devices_(devices) {
    if (pods.empty()) return;
    inventory_.emplace(devices);
    for (const auto& claim : itemsOf(devices.claims)) {
      if (!claim->owner.empty()) generated_.emplace(claim->owner, claim.get());
      for (const auto& result : *claim->results) {
        if (!result.sharedIn.empty()) ++sharers_[result];
      }
    }
    for (const auto& pod : pods) {
      for (const ClaimReference& each : pod->constraints().deviceClaims) {
        const ResourceClaim* claim = each.isTemplate ? nullptr : findClaim(devices, *pod, each);
        if (claim && claim->allocated != pod->node.empty()) ++users_[claim];
      }
    }
  }

  /// Returns whether it has any GPUs by claims.
  bool addTo(Pod& pod) const {
    const double before = pod.requests.gpus();
    const auto& references = pod.constraints().deviceClaims;
    const auto [first, last] = generated_.equal_range(pod.meta.uid);
    // Once all are made they outrank their templates, which may have been deleted since.
    const bool made = std::distance(first, last) >=
                      std::ranges::count(references, true, &ClaimReference::isTemplate);
    bool plain = true;
    std::vector<CardId> cards;
    for (auto each = first; made && each != last; ++each) plain &= add(*each->second, pod, cards);
    for (const ClaimReference& each : references) {
      if (each.isTemplate && made) continue;
      const ResourceClaim* claim = findClaim(devices_, pod, each);
      pod.lacksClaim |= !claim;
      // A claim that pods can share ties each of them to the others' node.
      plain &= claim && add(*claim, pod, cards) && each.isTemplate;
    }
    if (pod.requests.gpus() <= before) return false;
    if (!cards.empty()) pod.cards = std::make_shared<const std::vector<CardId>>(std::move(cards));
    if (plain && pod.constraints().unmodelled == unmodelledClaims) {
      Constraints constraints = pod.constraints();
      constraints.unmodelled.clear();
      pod.constrained = intern(std::move(constraints));
    }
    return true;
  }

 private:
  /// Returns whether a count of GPUs is all that the claim asks for.
  bool add(const ResourceClaim& claim, Pod& pod, std::vector<CardId>& cards) const {
    const auto users = users_.find(&claim);
    const double part = 1.0 / (users == users_.end() ? 1 : users->second);
    // A pod that is to join a shared claim's node needs no further GPU.
    const bool joins = claim.allocated && pod.node.empty() && claim.owner.empty();
    const bool holds = claim.allocated && !pod.node.empty();
    bool plain = true;
    for (const DeviceRequest& request : *claim.requests) {
      const auto wanted = leastOf(request);
      plain &= wanted && !request.picky && isStock(request.choices.front().deviceClass, *wanted);
      if (wanted && !holds && !joins) pod.requests.add(wanted->name, wanted->amount * part);
    }
    for (const auto& result :
         holds ? std::span(*claim.results) : std::span<const ResourceClaim::Result>()) {
      const Device* device = inventory_->find(pod.node, result);
      const int sevenths = device ? device->sevenths : 0;
      const auto sharers = sharers_.find(result);
      const double amount = part / (sharers == sharers_.end() ? 1 : sharers->second);
      pod.requests.add({resourceOfDriver(result.driver, sevenths > 0), amount,
                        sevenths > 0 ? sevenths / 7.0 : 1});
      if (device && sevenths == 0) cards.push_back(device->card);
    }
    return plain;
  }

  /// Any other class has selectors of its own. MIG slices differ in size.
  static bool isStock(const std::string& deviceClass, const Resources::Other& wanted) {
    return !wanted.isMigSlice() && wanted.name == std::string(deviceClassPrefix) + deviceClass;
  }

  /// The fewest GPUs that would satisfy it. Absent unless every choice is one of GPUs.
  std::optional<Resources::Other> leastOf(const DeviceRequest& request) const {
    std::optional<Resources::Other> least;
    for (const auto& [deviceClass, count] : request.choices) {
      Resources::Other wanted{resourceOf(deviceClass)};
      if (!wanted.isGpu()) return std::nullopt;
      wanted.amount = count ? *count : fewestOnANode();
      if (!least || wanted.amount * wanted.gpusEach < least->amount * least->gpusEach)
        least = wanted;
    }
    return least;
  }

  std::string resourceOf(const std::string& deviceClass) const {
    for (const auto& each : itemsOf(devices_.classes)) {
      if (each->name == deviceClass) return each->resource;
    }
    return std::string(deviceClassPrefix) + deviceClass;
  }

  /// What "all of a node's devices" comes to at the least.
  int fewestOnANode() const {
    std::optional<std::size_t> fewest;
    for (const auto& slice : itemsOf(devices_.slices)) {
      std::set<CardId> cards;
      for (const Device& device : slice->devices) cards.insert(device.card);
      if (!cards.empty()) fewest = std::min(fewest.value_or(cards.size()), cards.size());
    }
    return static_cast<int>(fewest.value_or(1));
  }

  const Devices& devices_;
  std::optional<Inventory> inventory_;
  std::unordered_multimap<std::string_view, const ResourceClaim*> generated_;
  /// Of a claim that pods name: those that run, or while it has no devices, those that wait.
  std::unordered_map<const ResourceClaim*, int> users_;
  /// Of a device that several claims may hold at once.
  std::map<ResourceClaim::Result, int> sharers_;
};

bool asksForDeclared(Resources resources, const List<Pool>& pools) {
  return countDeclared(resources, pools);
}

bool declareAny(const List<Pool>& pools) {
  return std::ranges::any_of(pools, [](const auto& pool) { return !pool->gpuResources.empty(); });
}

std::optional<Pod> withItsGpus(const Pod& pod, const Claimants& claimants, const List<Pool>& pools,
                               std::span<const Shared<Node>> nodes = {}) {
  const bool declared = declareAny(pools) && asksForDeclared(pod.requests, pools);
  if (!declared && pod.constraints().deviceClaims.empty()) return std::nullopt;
  Pod counted = pod;
  const auto node = std::ranges::lower_bound(
      nodes, pod.node, {}, [](const auto& each) -> auto& { return each->meta.name; });
  const bool bound = node != nodes.end() && (*node)->meta.name == pod.node;
  countDeclared(counted.requests, pools, bound ? &(*node)->labels : nullptr);
  if (!claimants.addTo(counted) && !declared && !counted.lacksClaim) return std::nullopt;
  return counted;
}

bool sameCount(const Node& a, const Node& b) { return a == b; }

bool sameCount(const Pod& a, const Pod& b) {
  return a.requests == b.requests && a.constrained == b.constrained &&
         a.lacksClaim == b.lacksClaim &&
         (a.cards && b.cards ? *a.cards == *b.cards : a.cards == b.cards);
}

}  // namespace

bool isGpuDriver(std::string_view driver) { return gpusPerUnit(resourceOfDriver(driver)) == 1; }

std::string resourceOfDriver(std::string_view driver, bool sliced) {
  return std::string(deviceClassPrefix).append(sliced ? "mig.nvidia.com" : driver);
}

bool countDeclared(Resources& resources, const List<Pool>& pools, const Labels* node) {
  bool changed = false;
  for (Resources::Other& each : resources.others) {
    if (each.isGpu()) continue;
    for (const auto& pool : pools) {
      const double* perCard = lookUp(pool->gpuResources, each.name);
      if (!perCard) continue;
      each.gpusEach = 1 / *perCard;
      changed = true;
      if (!node || pool->nodeSelector.matches(*node)) break;
    }
  }
  return changed;
}

/// `change` gives nothing for an object that stays as it is. It is also shown what the object came
/// to last time, which may be null.
template <typename T>
template <typename Change>
Shared<List<T>> Recount::Memo<T>::update(const Shared<List<T>>& originals, Change change) {
  std::unordered_map<std::string_view, std::size_t> placeByUid;
  for (std::size_t i = 0; from != to && i < from->size(); ++i) {
    if ((*from)[i] != (*to)[i]) placeByUid.emplace((*from)[i]->meta.uid, i);
  }
  List<T> all;
  for (std::size_t i = 0; i < originals->size(); ++i) {
    const Shared<T>& original = (*originals)[i];
    const auto known = placeByUid.find(original->meta.uid);
    const Shared<T> last = known == placeByUid.end() ? nullptr : (*to)[known->second];
    std::optional<T> counted = change(*original, last.get());
    if (!counted) continue;
    if (all.empty()) all = *originals;
    const bool same = last && (*from)[known->second] == original && sameCount(*last, *counted);
    all[i] = same ? last : std::make_shared<const T>(std::move(*counted));
  }
  from = originals;
  if (all.empty()) return to = originals;
  if (!to || all != *to) to = std::make_shared<const List<T>>(std::move(all));
  return to;
}

Recount::Nodes Recount::nodes(const Nodes& nodes, const Devices& devices, const List<Pool>& pools) {
  const Devices read{devices.slices, devices.classes};
  if (std::tie(nodes_.from, nodes_.devices, nodes_.pools) == std::tie(nodes, read, pools))
    return nodes_.to;
  std::tie(nodes_.devices, nodes_.pools) = std::tie(read, pools);

  const Inventory inventory(devices);
  const bool declared = declareAny(pools);
  return nodes_.update(nodes, [&](const Node& node, const Node* last) -> std::optional<Node> {
    if (declared && asksForDeclared(node.allocatable, pools)) {
      Node counted = node;
      countDeclared(counted.allocatable, pools, &node.labels);
      countDeclared(counted.capacity, pools, &node.labels);
      return counted;
    }
    // A node that has a device plugin uses that.
    const auto slices = inventory.of(node.meta.name);
    if (slices.empty() || node.allocatable.gpus() > 0) return std::nullopt;
    Node counted = node;
    counted.capacity = {};
    if (inventory.isComplete(node.meta.name)) {
      addDevices(counted, slices);
      addOtherNames(counted, slices, devices);
    } else if (last) {
      // Its driver is publishing anew.
      std::tie(counted.allocatable, counted.capacity, counted.cardsOfClaims) =
          std::tie(last->allocatable, last->capacity, last->cardsOfClaims);
    }
    return counted;
  });
}

Recount::Pods Recount::pods(const Pods& pods, const Devices& devices, const List<Pool>& pools) {
  if (std::tie(pods_.from, pods_.devices, pods_.pools) == std::tie(pods, devices, pools))
    return pods_.to;
  std::tie(pods_.devices, pods_.pools) = std::tie(devices, pools);
  const Claimants claimants(devices, *pods);
  return pods_.update(pods, [&](const Pod& pod, const Pod*) {
    return withItsGpus(pod, claimants, pools, itemsOf(nodes_.from));
  });
}

Shared<Pod> recounted(const Shared<Pod>& pod, const Devices& devices, const List<Pool>& pools) {
  auto counted = withItsGpus(*pod, Claimants(devices, {}), pools);
  return counted ? std::make_shared<const Pod>(std::move(*counted)) : pod;
}

std::string problemOf(const ResourceClaim& claim, const Devices& devices) {
  if (!claim.problem->empty() || claim.allocated) return *claim.problem;
  for (const DeviceRequest& request : *claim.requests) {
    for (const auto& choice : request.choices) {
      const auto isIt = [&](const auto& each) { return each->name == choice.deviceClass; };
      if (std::ranges::none_of(itemsOf(devices.classes), isIt))
        return "there is no DeviceClass named " + choice.deviceClass;
    }
  }
  return {};
}

bool hasUnknownClaim(const Pod& pod, const Devices& devices) {
  return std::ranges::any_of(pod.constraints().deviceClaims, [&](const ClaimReference& each) {
    return !findClaim(devices, pod, each);
  });
}

}  // namespace goodput::model
