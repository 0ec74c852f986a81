#pragma once

#include <optional>

#include "api/fields.h"
#include "model/pool_scaling.h"
#include "model/scaling/types/autoscaler.h"

namespace goodput::api {

/// A GPUPool's `spec.scaling`.
std::optional<model::PoolScaling> decodePoolScaling(json::View scaling, Problems& problems);
model::NodeShape decodeNodeShape(json::View shape);

/// Never throws: what is wrong with the resource goes into `problem`.
model::scaling::Autoscaler decodeAutoscaler(json::View object);

}  // namespace goodput::api
