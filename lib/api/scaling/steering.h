#pragma once

#include <vector>

#include "json/value.h"
#include "json/view.h"
#include "model/scaling/types/steering.h"

namespace goodput::api {

/// An entry of a PoolAutoscaler's `status.steering`.
Json encodeSteering(const model::scaling::Steering& steering);
/// What a PoolAutoscaler asks for; nothing unless it enforces.
std::vector<model::scaling::Steering> decodeSteerings(json::View autoscaler);

/// The merge patch that makes a Karpenter NodePool follow `steering`; null if it does already. An
/// empty Steering gives back all that was borrowed. The owner's values are kept in an annotation,
/// a limit of theirs is never raised, and a value that they edit meanwhile becomes their own.
Json nodePoolPatch(json::View nodePool, const model::scaling::Steering& steering);

/// The part of `steering` that takes no more from the NodePool than is borrowed already.
model::scaling::Steering withinLoans(json::View nodePool, model::scaling::Steering steering);

}  // namespace goodput::api
