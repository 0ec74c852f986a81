#pragma once

#include <vector>

#include "model/scaling/demand.h"

namespace goodput::model::scaling {

/// Decides each demand in turn: a place in the cheapest pool that is worth it, or a hold.
void serveDemand(Pass& pass, std::vector<Demand>& demands);

/// Grows the pool to its minimum.
void keepMinimum(Pass& pass, Supply& supply);

}  // namespace goodput::model::scaling
