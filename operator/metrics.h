#pragma once

#include <string>

#include "controllers/results.h"
#include "controllers/telemetry/collector.h"

namespace goodput::app {

/// The /metrics page, made afresh from the latest results, so no series outlives its subject.
/// `collector` is null until the replica is ready.
std::string renderMetrics(const controllers::Results& results,
                          const controllers::Collector* collector);

}  // namespace goodput::app
