#include "operator/metrics/sections.h"

namespace goodput::app::metrics {
namespace {

constexpr Metric utilization{"goodput_node_gpu_utilization_ratio",
                             "Mean utilisation of the node's GPUs, which counts waiting as work."};
constexpr Metric nodeReads{"goodput_node_storage_read_bytes_per_second",
                           "What the node reads, from its storage tier and from its local drives."};
constexpr Metric nodeLatency{"goodput_node_storage_read_latency_seconds",
                             "Mean time for a read, over the node's drives and mounts."};
constexpr Metric tierReads{"goodput_tier_read_bytes_per_second",
                           "What the tier's measured nodes read between them."};
constexpr Metric tierBandwidth{"goodput_tier_shared_bandwidth_bytes_per_second",
                               "The tier's throughput.sharedMBps, or its present step's."};
constexpr Metric tierSaturated{"goodput_tier_saturated",
                               "Whether the tier's declared shared bandwidth is used up."};

model::Reading bytesPerSecond(model::Reading megabytes) {
  return megabytes ? model::Reading(*megabytes * 1e6) : std::nullopt;
}

model::Reading meanUtilization(const std::vector<model::GpuLoad>& gpus) {
  double busy = 0;
  double cards = 0;
  for (const model::GpuLoad& gpu : gpus) {
    if (!gpu.utilization) continue;
    busy += *gpu.utilization * gpu.cards;
    cards += gpu.cards;
  }
  return cards > 0 ? model::Reading(busy / cards) : std::nullopt;
}

void addTier(Page& page, const model::Tier& tier, const model::TierLoad& load) {
  const Labels labels{{"tier", tier.meta.name}};
  page.add(tierBandwidth, labels, bytesPerSecond(tier.sharedMBps));
  if (load.measuredNodes == 0) return;
  page.add(tierReads, labels, bytesPerSecond(load.readMBps));
  if (tier.sharedMBps) page.add(tierSaturated, labels, load.saturated);
}

}  // namespace

void addLoad(Page& page, const controllers::Health& health) {
  for (const auto& [name, diagnosis] : health.diagnosis->nodes) {
    const Labels node{{"node", name}};
    page.add(utilization, node, meanUtilization(diagnosis->gpus));
    page.add(nodeReads, with(node, {{"source", "tier"}}), bytesPerSecond(diagnosis->readMBps));
    page.add(nodeReads, with(node, {{"source", "local"}}),
             bytesPerSecond(diagnosis->localReadMBps));
    page.add(nodeLatency, node, diagnosis->readLatencySeconds);
  }
  for (const auto& tier : health.fleet->cluster.tiers) {
    addTier(page, *tier, health.diagnosis->tiers.at(tier->meta.name));
  }
}

}  // namespace goodput::app::metrics
