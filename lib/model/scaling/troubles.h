#pragma once

#include "model/scaling/pass.h"

namespace goodput::model::scaling {

/// The autoscaler's pools that exist, are valid, and are not an older one's. Says what is wrong
/// with the others.
List<Pool> claimPools(Pass& pass, Claims& claims);

/// Says what keeps the pool from being scaled.
void reportTroubles(Pass& pass, const Supply& supply);

}  // namespace goodput::model::scaling
