#pragma once

#include <optional>
#include <string>

#include "json/value.h"
#include "json/view.h"
#include "model/economics/cost_report.h"

namespace goodput::api {

/// A report covers a day or a month, and is named for it: "2026-12-29" or "2026-12".
enum class Period { Day, Month };
std::string costReportName(Period period, model::Time within);

/// Selects the days that their month's report does not have yet.
inline constexpr auto openLabel = "goodput.dev/open";
/// Selects the reports that are no longer kept at that time.
std::string expiredBy(model::Time now);

/// A day's report starts out open.
Json encodeCostReport(Period period, const model::CostReport& report);
/// Throws std::runtime_error, naming the object, if it is damaged.
model::CostReport decodeCostReport(json::View object);
/// Spares the work of unpacking the lines.
std::optional<model::Time> decodeThrough(json::View costReport);

}  // namespace goodput::api
