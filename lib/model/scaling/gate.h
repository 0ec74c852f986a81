#pragma once

#include "model/scaling/demand.h"

namespace goodput::model::scaling {

/// Where a pod can run now.
struct Berth {
  Shared<Pod> pod;
  const Supply* supply = nullptr;
  /// Its node was bought for it.
  bool bought = false;
};

/// Lifts the pod's gate. The scheduler knows no prices, so the pod is confined to its pool if it
/// would otherwise leave its own node empty, or run where it is not worth running.
void admit(Pass& pass, const Berth& berth, bool atAnyPrice);

/// For pods that are worth running, in pools that cannot grow. They wait at the gate, where a gang
/// stays whole and cost is weighed when room comes, unless the scheduler can do what we do not:
/// preempt, or use nodes outside any one pool.
void liftIfSchedulerMayDoBetter(Pass& pass, const Demand& demand);

}  // namespace goodput::model::scaling
