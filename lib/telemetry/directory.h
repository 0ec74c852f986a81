#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "model/fleet.h"
#include "telemetry/exposition.h"

namespace goodput::telemetry {

/// Of an `instance` label, without its port.
std::string_view hostOf(std::string_view instance);

/// Finds the node that a series in Prometheus came from, by the labels that the usual charts give.
/// It never invents one: a `Hostname` label may well hold an exporter's pod name.
class Directory {
 public:
  /// `cluster` must outlive it. `nodeLabel`, if not empty, is tried first.
  Directory(const model::Cluster& cluster, std::string nodeLabel);

  /// Null if the series is from no known node.
  const model::Node* nodeOf(const Series& series) const;
  /// Null unless it is a pod's own address, and not its node's.
  const model::Pod* podAt(std::string_view address) const;
  /// Whether "namespace/name" is a pod that asks for no GPU, as an exporter does.
  bool holdsNoGpu(const std::string& pod) const;

 private:
  const model::Node* named(std::string_view nameOrAddress) const;

  std::string nodeLabel_;
  std::unordered_map<std::string_view, const model::Node*> nodes_;
  std::unordered_map<std::string, const model::Pod*> pods_;
  std::unordered_map<std::string_view, const model::Pod*> podsByAddress_;
};

}  // namespace goodput::telemetry
