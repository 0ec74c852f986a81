#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "telemetry/devices.h"

namespace goodput::telemetry {

/// Maps series to one reading of a Sample.
struct Signal {
  enum class Kind {
    Gauge,
    /// The reading is its rise per second.
    Counter,
    /// A counter of a GPU that rises whenever the exporter refreshes, and so shows when it has not.
    Heartbeat,
  };

  /// Every spelling of the metric's name.
  std::vector<std::string> metrics;
  Field field;
  Kind kind = Kind::Gauge;
  /// From the series' unit to the reading's.
  double scale = 1;
  /// A reading outside this is dropped, never clamped: it is a sentinel or garbage.
  double least = 0;
  double most = std::numeric_limits<double>::max();
  /// If set, only series with one of the `values` for this label count.
  std::string_view label;
  std::vector<std::string_view> values;
  /// Several series for one device add up. Otherwise they repeat each other, and the largest wins.
  bool sums = false;
  /// The kind of device that counts as covered once this signal has been read.
  model::SourceCoverage model::Sights::* coverage = nullptr;
  Locate locate = nullptr;
};

/// The one table of what Goodput reads, for scrapes and for Prometheus alike.
const std::vector<Signal>& signals();

inline bool isOfGpu(const Signal& signal) {
  return std::holds_alternative<model::Reading model::Gpu::*>(signal.field);
}

/// Whether it is one of a GPU exporter's metrics.
bool describesGpu(std::string_view metric);

}  // namespace goodput::telemetry
