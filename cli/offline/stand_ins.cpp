#include "cli/offline/stand_ins.h"

#include <cmath>

namespace goodput::cli {
namespace {

constexpr std::string_view gpuResource = "nvidia.com/gpu";
// No Kubernetes object can have this name.
constexpr auto defaultName = "(default)";

model::Shared<model::Pod> podHolding(std::string_view holder, double cards) {
  const auto slash = holder.find('/');
  model::Pod pod{.meta = {.name = std::string(holder.substr(slash + 1)),
                          .ns = std::string(holder.substr(0, slash))}};
  // History names no owners or images, so each pod has a power level of its own.
  pod.workload = model::Workload{"Pod", pod.meta.ns, pod.meta.name};
  pod.image = holder;
  pod.requests.add(gpuResource, cards);
  return std::make_shared<const model::Pod>(std::move(pod));
}

}  // namespace

std::vector<Flag> Prices::flags() {
  return {{"--node-price", "AMOUNT", "What a node costs an hour", into(node)},
          {"--storage-price", "AMOUNT", "What a node's storage costs an hour", into(storage)}};
}

void addDefaultPool(model::Cluster& cluster, const Prices& prices) {
  if (prices.storage && !prices.node) throw UsageError("--storage-price needs --node-price");
  const model::Meta meta{.name = defaultName, .uid = defaultName, .created = model::Time::max()};
  cluster.tiers.push_back(std::make_shared<const model::Tier>(
      model::Tier{.meta = meta, .perNodeHourly = prices.storage.value_or(0)}));
  cluster.pools.push_back(std::make_shared<const model::Pool>(
      model::Pool{.meta = meta, .nodeHourly = prices.node, .storageTier = defaultName}));
}

void nameHolders(model::Sample& sample, bool idleToo) {
  for (model::Gpu& gpu : sample.gpus) {
    const bool busy = model::loadOf(gpu, {}, {}).utilization > 0;
    if (gpu.pod->empty() && (busy || idleToo)) gpu.pod = "unknown/" + gpu.name;
  }
}

void inferPods(model::Fleet& fleet, const model::FleetDiagnosis& diagnosis) {
  for (model::FleetNode& member : fleet.members) {
    double cards = 0;
    model::ByName<double> held;
    for (const model::GpuLoad& load : diagnosis.of(member).gpus) {
      cards += load.cards;
      if (!load.pod->empty()) held[*load.pod] += load.cards;
    }
    model::List<model::Pod> pods;
    for (const auto& [holder, amount] : held) pods.push_back(podHolding(holder, amount));
    member.gpuPods = member.pods = std::move(pods);

    const double missing = std::round(cards) - member.node->allocatable.gpus();
    if (missing <= 0) continue;
    model::Node node = *member.node;
    node.allocatable.add(gpuResource, missing);
    member.node = std::make_shared<const model::Node>(std::move(node));
  }
}

}  // namespace goodput::cli
