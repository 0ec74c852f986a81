#pragma once

#include "model/sample.h"

namespace goodput::telemetry {

/// Lays a newer sample of the same node over an older one. A device that both report stays one
/// device, so an agent beside an exporter doubles no count.
void overlay(model::Sample& older, model::Sample newer);

/// Marks each kind of device that `stale` covered as lost from `sample`.
void markLost(model::Sample& sample, const model::Sights& stale);

}  // namespace goodput::telemetry
