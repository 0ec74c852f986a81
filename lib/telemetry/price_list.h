#pragma once

#include <string_view>

#include "model/economics/price_import.h"

namespace goodput::telemetry {

/// From the /metrics page of OpenCost or of Karpenter.
model::PriceList readPriceList(std::string_view page);

}  // namespace goodput::telemetry
