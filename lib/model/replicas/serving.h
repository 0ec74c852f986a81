#pragma once

#include "model/replicas/advice.h"
#include "model/replicas/replica.h"

namespace goodput::model::replicas {

/// The HPA's arithmetic, over the replicas that storage does not stall. Power never enters the
/// load: memory-bound inference draws little however busy it is.
Advice adviseServing(const Autoscaler& autoscaler, const Situation& situation);

}  // namespace goodput::model::replicas
