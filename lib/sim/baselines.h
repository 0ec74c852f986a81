#pragma once

#include <cstdint>

#include "sim/exporters.h"
#include "sim/policy.h"

/// The autoscalers that ours is measured against. Both act without delay.
namespace goodput::sim {

/// Buys a node for every pod that no node on its way has room for, and removes a node that has been
/// empty for ten minutes.
class PendingPods : public Policy {
 public:
  std::optional<Duration> act(World& world) override;
};

/// That, and a HorizontalPodAutoscaler that keeps the service at 70% GPU utilisation, with up to
/// twice its replicas.
class Utilization : public PendingPods {
 public:
  Utilization(const World& world, std::uint32_t seed)
      : exporters_(world.scenario().telemetry, seed) {}

  std::optional<Duration> act(World& world) override;

 private:
  void resizeService(World& world);

  Exporters exporters_;
  Duration nextSample_{};
};

}  // namespace goodput::sim
