#pragma once

#include "controllers/context.h"
#include "controllers/scales.h"
#include "model/scaling/types/action.h"
#include "model/scaling/types/tier_state.h"

namespace goodput::controllers {

/// Reads and changes the claims and caches that tiers are scaled by. It is used from one thread.
class Ladders {
 public:
  explicit Ladders(const Context& context) : context_(context), scales_(context.client) {}

  /// Asks the API server, and never throws: what goes wrong is in the reading.
  model::scaling::LadderReading read(const model::Ladder& ladder);
  bool mayChange(const model::Ladder& ladder);
  /// Returns false if the target no longer names the step that it was to leave. Throws ApiError.
  bool change(const model::scaling::ResizeTier& resize);

 private:
  model::scaling::LadderReading readClaim(const model::Ladder& ladder);
  Scale scaleOf(const model::Ladder& ladder);

  const Context& context_;
  Scales scales_;
};

}  // namespace goodput::controllers
