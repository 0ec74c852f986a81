#pragma once

#include "json/value.h"
#include "json/view.h"
#include "model/scaling/types/state.h"
#include "model/scaling/types/tier_state.h"

namespace goodput::api {

/// A PoolAutoscaler's `status.memory`. It has at most a thousand waits, the oldest that are held or
/// granted first, so that the status stays within etcd's limit.
Json encodeState(model::scaling::PersistedState state);
model::scaling::PersistedState decodeState(json::View state);

/// A StorageTier's `status.memory`.
Json encodeTierState(const model::scaling::TierState& state);
model::scaling::TierState decodeTierState(json::View state);

}  // namespace goodput::api
