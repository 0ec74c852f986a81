#pragma once

#include <string>

#include "json/value.h"
#include "json/view.h"
#include "model/scaling/types/action.h"

namespace goodput::api {

/// Answers an AdmissionReview, always allowing the pod. A new GPU pod that names no node gets our
/// scheduling gate.
std::string answerAdmissionReview(json::View review);

/// A strategic merge patch that lifts our gate alone, from this pod and not from a namesake.
Json liftGatePatch(const model::scaling::LiftGate& lift);

/// The body for a pod's `eviction` subresource, which spares a namesake too.
Json evictionOf(const model::Pod& pod);

}  // namespace goodput::api
