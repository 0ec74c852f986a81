#pragma once

#include "json/value.h"
#include "json/view.h"
#include "model/checks/diagnosis.h"
#include "model/placement/placer.h"

/// What the operator tells the scheduler extender, through statuses.
namespace goodput::api {

/// A NodeReport's `status.capacity`; null where nothing is declared.
Json encodeCapacity(const model::FleetNode& member, const model::Diagnosis& diagnosis);
model::placement::Capacity decodeCapacity(json::View report);

/// A StorageTier's `status.appetites`: the hungriest images, to two figures.
Json encodeAppetites(const model::ByName<double>& mbpsPerGpu);
model::ByName<double> decodeAppetites(json::View tier);

}  // namespace goodput::api
