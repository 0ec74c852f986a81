#pragma once

#include <optional>

#include "json/value.h"
#include "json/view.h"
#include "model/economics/accounts.h"

namespace goodput::api {

/// To so many decimals, for a figure that people read.
double rounded(double value, int decimals);

/// The `economics` of a pool, a node or a workload.
Json encodeEconomics(const model::Economics& economics);

/// Costs are left out while nothing was ever priced.
Json encodeTotals(const model::Totals& totals, bool priced);
std::optional<model::Totals> decodeTotals(json::View totals);

}  // namespace goodput::api
