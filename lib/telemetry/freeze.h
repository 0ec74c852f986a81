#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <vector>

#include "model/time.h"
#include "telemetry/page.h"

namespace goodput::telemetry {

/// dcgm-exporter refreshes every 30 seconds by default, however often it is scraped.
inline constexpr model::Duration slowestRefresh = std::chrono::seconds(75);

/// Notices when an exporter, or a cache in front of it, goes on serving old readings. A GPU shows
/// that by its heartbeat and power, and a whole page by the host's clock.
class FreezeDetector {
 public:
  /// Empties the devices that have stood still for `slowestRefresh`, and marks their kind as lost.
  void dropFrozen(Page& page, model::Time takenAt);

 private:
  /// The values by which one device shows that it is being read, and since when it has had them.
  struct Pulse {
    std::size_t hash;
    model::Time since;
  };

  std::vector<Pulse> pulses_;
};

}  // namespace goodput::telemetry
