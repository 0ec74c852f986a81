#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "model/time.h"
#include "telemetry/freeze.h"
#include "telemetry/page.h"

namespace goodput::telemetry {

/// One exporter over time: turns the counters of its successive pages into rates.
class Source {
 public:
  /// Over less than `shortestSpan` a rate would be mostly noise, so the last one stands.
  model::Sample update(Page page, model::Time takenAt, model::Duration shortestSpan);

 private:
  struct Counter {
    std::size_t key;
    double total;
    model::Time at;
    model::Reading rate;
  };

  const Counter* find(std::size_t key) const;
  /// `refreshed` is false where the exporter has merely repeated what it read before.
  Counter advance(Counter now, model::Duration shortestSpan, bool refreshed) const;

  void noticeMissingRaid(Page& page, model::Time now);

  FreezeDetector freezes_;
  std::optional<model::Time> sawArrays_, sawPools_, sawControllers_;
  /// Sorted by key.
  std::vector<Counter> counters_;
};

}  // namespace goodput::telemetry
