#pragma once

#include "json/view.h"
#include "model/pod.h"

namespace goodput::api {

model::Pod decodePod(json::View object);

/// What a pod spec asks for, as the scheduler counts it.
model::Resources decodeRequests(json::View spec);

}  // namespace goodput::api
