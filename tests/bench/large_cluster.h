#pragma once

#include <fmt/core.h>

#include "model/fleet.h"

namespace goodput::bench {

inline constexpr int kNodeCount = 5000;

inline model::Pod podOf(std::string name, std::string job, double gpus) {
  model::Pod pod{.meta = {name, "ml", name},
                 .workload = model::Workload{"Job", "ml", std::move(job)},
                 .controllerKind = "Job",
                 .requests = {1 + 16 * gpus, 1e9 + 128e9 * gpus},
                 .image = "train"};
  pod.requests.add("nvidia.com/gpu", gpus);
  return pod;
}

/// One pool, with six pods a node. One of them holds GPUs for a job of eight nodes: all of them,
/// but for `freeOnSome` on every tenth node.
inline model::Cluster largeCluster(int freeOnSome = 0) {
  using namespace model;
  const Pool pool{.meta = {"all"},
                  .nodeHourly = 32,
                  .storageTier = "tier",
                  .scaling = PoolScaling{.maxNodes = 2 * kNodeCount}};
  Cluster cluster{.policies = {std::make_shared<Policy>(Policy{.meta = {"all"}})},
                  .pools = {std::make_shared<Pool>(pool)},
                  .tiers = {std::make_shared<Tier>(Tier{.meta = {"tier"}, .sharedMBps = 1e7})}};
  List<Pod> pods;
  for (int i = 0; i < kNodeCount; ++i) {
    const auto name = fmt::format("gpu-{:04}", i);
    cluster.nodes.push_back(
        std::make_shared<Node>(Node{.meta = {.name = name, .uid = name},
                                    .conditions = {{"Ready", "True"}},
                                    .allocatable = {192, 2e12, {{"nvidia.com/gpu", 8}}}}));
    for (int slot = 0; slot < 6; ++slot) {
      const int gpus = i % 10 == 0 ? 8 - freeOnSome : 8;
      Pod pod = podOf(fmt::format("{}-{}", name, slot), fmt::format("train-{}", i / 8),
                      slot == 0 ? gpus : 0);
      pod.node = name;
      pod.phase = Pod::Phase::Running;
      pod.started = Time();
      pods.push_back(std::make_shared<Pod>(pod));
    }
  }
  cluster.pods = std::move(pods);
  return cluster;
}

}  // namespace goodput::bench
