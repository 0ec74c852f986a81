#pragma once

#include <set>
#include <string>

#include "telemetry/directory.h"

namespace goodput::telemetry {

/// Whose series in Prometheus are believed. Any series can name any node, so no tenant's may be.
struct Trust {
  /// Those in which no tenant can make a pod, and "" for series that have none. If it is empty,
  /// every series is believed.
  std::set<std::string, std::less<>> namespaces;
  /// Exporters in other namespaces, as "namespace/name".
  std::set<std::string, std::less<>> pods;

  /// Whether the series' `namespace` and `pod` are an exporter's, or absent.
  bool coversLabels(const Series& series) const;
  /// `targetCovered` is coversLabels() of its target's `up`, to which no exporter can add a label.
  bool believes(const Series& series, bool targetCovered, const Directory& directory) const;
};

}  // namespace goodput::telemetry
