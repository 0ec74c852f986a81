#pragma once

#include "json/value.h"
#include "json/view.h"
#include "model/pod.h"

namespace goodput::api {

model::Pod decodePod(json::View object);

/// What a pod spec asks for, as the scheduler counts it.
model::Resources decodeRequests(json::View spec);

/// A strategic merge patch that lifts our scheduling gate and leaves others' gates alone.
Json liftGatePatch();

}  // namespace goodput::api
