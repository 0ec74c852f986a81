#include "model/scaling/actions/tier_actions.h"

#include <algorithm>

namespace goodput::model::scaling {

std::optional<ResizeTier> act(const TierStock& stock, const Sizing& sizing, Standing standing,
                              TierState& state, Time now) {
  if (standing != Standing::Enforcing || now < stock.reading.retryAt) return std::nullopt;
  const std::string& asked = stock.reading.asked;
  if (stock.withdrawTo) return ResizeTier{stock.tier, asked, *stock.withdrawTo};
  if (!sizing.changesStep()) return std::nullopt;
  state.change = {.from = asked,
                  .to = sizing.to->name,
                  .at = now,
                  .ours = true,
                  .expectedMBps = std::min(sizing.wantedMBps, sizing.to->sharedMBps)};
  return ResizeTier{stock.tier, asked, sizing.to->name};
}

}  // namespace goodput::model::scaling
