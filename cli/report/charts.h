#pragma once

#include "cli/report/page.h"
#include "cli/report/timeline.h"

namespace goodput::cli::html {

/// Sections with the fleet's heat map, badput by cause, and productivity against storage. A
/// timeline of one column is drawn as the present.
Html charts(const Timeline& timeline);

}  // namespace goodput::cli::html
