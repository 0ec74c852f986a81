#pragma once

#include <string>

#include "model/scaling/clearance.h"
#include "model/scaling/pass.h"

/// The only ways in which a plan changes a pool's size.
namespace goodput::model::scaling {

/// Looks at what became of the last plan's resize, before stock is taken. One that never took
/// effect is struck from the record, to be planned again; returns how many nodes it was to add.
int reviewResize(Pass& pass, const Pool& pool, PoolRecord& record);

/// Counts on new nodes. They are ordered if the provider can take the order now; returns whether.
bool order(Pass& pass, Supply& supply, int nodes, const std::string& gang = {});
/// Does as much as has been cleared: evicts a node's tenants, or lowers the target.
void remove(Pass& pass, Supply& supply, const Clearance& clearance);
/// Stops buying in the pool for a while, longer after each failure.
void backOff(PoolRecord& record, std::string cause, Time now);

/// Turns the plan's changes to the pool into one resize.
void commitResize(Pass& pass, Supply& supply);

}  // namespace goodput::model::scaling
