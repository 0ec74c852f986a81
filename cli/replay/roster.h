#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "model/fleet.h"
#include "telemetry/prometheus.h"

namespace goodput::cli {

/// Finds a past fleet's nodes in Prometheus, and fits selectors to what is known of their labels.
class Roster {
 public:
  /// `present` are the cluster's nodes and pods today, if the user asked for them.
  Roster(telemetry::PrometheusApi& api, model::Cluster present, const telemetry::Steps& whole);

  /// The nodes that had telemetry during these steps, and their exporters' pods.
  model::Cluster during(const telemetry::Steps& steps);

  /// Rewrites the selectors of policies and pools for the nodes that `during` gives. Pools select
  /// only nodes with GPUs. Returns a sentence for each thing that cannot be evaluated.
  std::vector<std::string> adapt(model::Cluster& resources) const;

 private:
  void ask(const telemetry::Query& query, const telemetry::Steps& steps,
           const std::function<void(const telemetry::Series&)>& visit);

  telemetry::PrometheusApi& api_;
  model::Cluster present_;
  /// Those that any node is known to have had, as kube-state-metrics spells them.
  std::set<std::string> labelKeys_;
};

}  // namespace goodput::cli
