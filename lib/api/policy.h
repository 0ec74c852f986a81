#pragma once

#include "json/view.h"
#include "model/policy.h"

namespace goodput::api {

/// Never throws: what is wrong with the resource goes into `problem`.
model::Policy decodePolicy(json::View object);

}  // namespace goodput::api
