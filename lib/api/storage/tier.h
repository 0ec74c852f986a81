#pragma once

#include <vector>

#include "api/fields.h"
#include "json/view.h"
#include "model/tier.h"

namespace goodput::api {

/// Never throws: what is wrong with the resource goes into `problem`. A tier with a ladder stands
/// on the step that its status gives.
model::Tier decodeTier(json::View object);
/// The same problems, one by one.
std::vector<Problem> problemsOfTier(json::View object);

}  // namespace goodput::api
