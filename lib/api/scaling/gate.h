#pragma once

#include <functional>
#include <string>
#include <vector>

#include "json/value.h"
#include "json/view.h"
#include "model/scaling/types/action.h"

namespace goodput::api {

using MayWantGpus = std::function<bool(const model::Shared<model::Pod>&)>;

/// Answers an AdmissionReview, always allowing the object. If it `gates`, a new pod that may want
/// GPUs gets our scheduling gate, and a new job for Kueue gets our admission gate.
std::string answerAdmissionReview(json::View review, bool gates, const MayWantGpus& mayWantGpus);

/// A strategic merge patch that lifts our gate alone, from this pod and not from a namesake.
Json liftGatePatch(const model::scaling::LiftGate& lift);

/// What to merge into that patch to keep the pod off these nodes. Only a gated pod can be changed
/// so.
Json avoidNodesPatch(json::View pod, const std::vector<std::string>& nodes);
/// The same, to have it prefer the nodes with these labels.
Json preferNodesPatch(json::View pod, const std::vector<std::string>& labels);

/// The body for a pod's `eviction` subresource, which spares a namesake too.
Json evictionOf(const model::Pod& pod);

}  // namespace goodput::api
