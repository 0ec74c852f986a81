#pragma once

#include "json/value.h"
#include "json/view.h"
#include "model/scaling/types/state.h"

namespace goodput::api {

/// A PoolAutoscaler's `status.memory`. Waits that a new leader can work out again are left out, and
/// of the others the newest beyond a thousand, so that the status stays within etcd's limit.
Json encodeState(model::scaling::PersistedState state);
model::scaling::PersistedState decodeState(json::View state);

}  // namespace goodput::api
