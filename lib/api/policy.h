#pragma once

#include <vector>

#include "api/fields.h"
#include "json/view.h"
#include "model/policy.h"

namespace goodput::api {

/// Never throws: what is wrong with the resource goes into `problem`.
model::Policy decodePolicy(json::View object);
/// What is wrong with a policy that is not stored yet. That is more than decodePolicy() finds: a
/// stored custom rule may keep a name that a later release gave to a built-in check.
std::vector<Problem> problemsOfNewPolicy(json::View object);

}  // namespace goodput::api
