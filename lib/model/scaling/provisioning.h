#pragma once

#include "model/scaling/pass.h"

namespace goodput::model::scaling {

/// Follows the pool's orders. Nodes still on their way become room. Those that are late or have
/// failed are cancelled, the pool backs off, and a gang gives back the part that did arrive.
void followOrders(Pass& pass, Supply& supply);

/// Notices when new nodes keep failing the same check, as they do with a bad image.
void watchNewNodes(Pass& pass, Supply& supply);

}  // namespace goodput::model::scaling
