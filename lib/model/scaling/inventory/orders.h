#pragma once

#include <vector>

#include "model/scaling/types/pool_stock.h"
#include "model/scaling/types/snapshot.h"
#include "model/scaling/types/timers.h"

namespace goodput::model::scaling {

/// Holds one pool's record against what its provider and its nodes have done since.
class Orders {
 public:
  Orders(const Snapshot& snapshot, const Pool& pool, PoolRecord& record, Timers& timers, Time now)
      : snapshot_(snapshot), pool_(pool), record_(record), timers_(timers), now_(now) {}

  /// Call it before stock is taken. A resize that never took effect is struck from the record and
  /// from `replacements`, to be planned again; returns how many nodes it was to add.
  int reviewResize(std::vector<Replacement>& replacements);

  /// Closes the orders that were filled. Unless scaling is `halted`, it gives up on nodes that are
  /// late or have failed, and the pool backs off.
  void follow(PoolStock& stock, bool halted);

 private:
  bool mayStillLand(const NodeGroup& group, const Intent& intent);
  void noteRefusal(const Intent& intent, BackOff cause);
  void noteReversal(const NodeGroup& group);
  void backOff(BackOff cause);
  void closeFilledOrders(const PoolStock& stock);
  void giveUpOnLateNodes(PoolStock& stock);
  void chooseWhatToCancel(PoolStock& stock);
  void watchNewNodes(PoolStock& stock);

  const Snapshot& snapshot_;
  const Pool& pool_;
  PoolRecord& record_;
  Timers& timers_;
  Time now_;
};

}  // namespace goodput::model::scaling
