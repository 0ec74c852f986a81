#pragma once

#include <optional>

#include "json/value.h"
#include "json/view.h"
#include "model/replicas/plan.h"

namespace goodput::api {

model::replicas::Autoscaler decodeWorkloadAutoscaler(json::View object);
model::replicas::Hpa decodeHpa(json::View object);

/// `plan` is absent where the target cannot be read.
Json encodeWorkloadAutoscalerStatus(const std::optional<model::replicas::Plan>& plan,
                                    const model::replicas::Trial& trial);
/// As much of it as a status holds.
model::replicas::Memory decodeReplicaMemory(json::View status);

}  // namespace goodput::api
