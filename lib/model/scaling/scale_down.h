#pragma once

#include "model/scaling/disruption.h"
#include "model/scaling/pass.h"

namespace goodput::model::scaling {

/// Retires the nodes that were given up on before they had started.
void retireLateNodes(Pass& pass, Disruption& disruption);

/// Retires faulty nodes that run no GPU pod, in pools that say `Replace`.
void replaceFaultyNodes(Pass& pass, Disruption& disruption);

/// Times the nodes that the pools could do without, dearest first, and retires those whose time is
/// up. Call it last: a node that any demand was placed on is needed.
void retireUnneededNodes(Pass& pass, Disruption& disruption);

}  // namespace goodput::model::scaling
