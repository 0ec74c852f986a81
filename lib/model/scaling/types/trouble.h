#pragma once

#include <string>

#include "model/scaling/types/pool_stock.h"

namespace goodput::model::scaling {

/// What keeps an autoscaler, or one of its pools, from working as it should.
struct Trouble {
  enum class Kind {
    Invalid,
    PermissionMissing,
    PoolNotFound,
    PoolInvalid,
    NodeGroupTaken,
    PoolTaken,
    OtherAutoscaler,
    ProviderUnavailable,
    PoolNotUnderstood,
    ResizeInDoubt,
    NodesOutsidePool,
    NoTemplate,
    NewNodesFaulty,
  };

  Kind kind;
  std::string pool;
  /// The name of the rival, or the words of the decoder or the provider.
  std::string detail;
  /// Null unless the pool is the autoscaler's.
  const PoolStock* stock = nullptr;
};

}  // namespace goodput::model::scaling
