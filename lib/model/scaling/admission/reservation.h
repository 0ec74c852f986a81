#pragma once

#include <optional>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/outcome.h"

namespace goodput::model::scaling {

/// How long a request lets others pass before room is kept for it.
Duration patienceOf(const Autoscaler& autoscaler);

/// Keeps the nodes that will be free soonest for the pods, beside the `newNodes` that the pool may
/// still get. Later requests then use them only with pods that end before these can start. Absent
/// if the pool has a reservation already, or would not hold the pods even once its jobs had ended.
std::optional<Reservation> reserve(const Round& round, Ledger& ledger, const PoolStock& pool,
                                   const List<Pod>& pods, int newNodes);

}  // namespace goodput::model::scaling
