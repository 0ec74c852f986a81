#pragma once

#include <string>

#include "cli/live/session.h"
#include "json/value.h"

namespace goodput::cli {

/// Empty too where the user may not list Pauses, or the cluster does not know them.
model::List<model::Pause> pausesInForce(Session& session, model::Time now);

/// "Goodput is paused (a wrong threshold). The Pause fleet began 5m ago, and ends in 1h55m."
std::string describe(const model::Pause& pause, model::Time now);

/// For -o json: `paused`, and the `pauses` that make it so.
Json encodePauses(const model::List<model::Pause>& pauses);

}  // namespace goodput::cli
