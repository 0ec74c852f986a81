#pragma once

#include "model/economics/split.h"
#include "operator/metrics/page.h"

namespace goodput::app::metrics {

/// Adds a series for each `bucket`, and within badput for each `cause`. They sum to the whole.
void addBuckets(Page& page, const Metric& metric, const Labels& labels, const model::Split& split,
                double model::Amount::* unit, double factor = 1);

}  // namespace goodput::app::metrics
