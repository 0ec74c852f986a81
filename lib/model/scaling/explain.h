#pragma once

#include <string>
#include <string_view>

#include "model/scaling/offer.h"

/// Sentences for the people whose pods wait: why, until when, and what would help.
namespace goodput::model::scaling {

/// `reason` is why it is taken.
std::string explainTaken(const Pass& pass, const Offer& offer, std::string_view reason);
std::string explainObstacle(Pass& pass, const Demand& demand, const Offer& offer);

}  // namespace goodput::model::scaling
