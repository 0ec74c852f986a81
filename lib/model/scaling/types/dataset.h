#pragma once

#include <optional>
#include <string>

#include "model/object.h"

namespace goodput::model::scaling {

/// A Fluid Dataset. Its claim has the same namespace and name.
struct Dataset {
  Meta meta;
  /// Zero while unknown.
  double bytes = 0;
  double cachedBytes = 0;
  double cacheCapacityBytes = 0;
  /// The label of the nodes that have one of its cache's workers.
  std::string workerLabel;
  /// Of our own load of it. One that could not be made has ended without a start.
  std::optional<Time> loadStarted;
  bool loadEnded = false;

  bool operator==(const Dataset&) const = default;
};

}  // namespace goodput::model::scaling
