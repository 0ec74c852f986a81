#pragma once

#include <vector>

#include "api/fields.h"
#include "json/view.h"
#include "model/pool.h"

namespace goodput::api {

/// Never throws: what is wrong with the resource goes into `problem`.
model::Pool decodePool(json::View object);
/// The same problems, one by one.
std::vector<Problem> problemsOfPool(json::View object);

}  // namespace goodput::api
