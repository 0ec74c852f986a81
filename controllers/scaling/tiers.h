#pragma once

#include <optional>
#include <string>
#include <tuple>

#include "controllers/results.h"
#include "controllers/scaling/ladders.h"
#include "controllers/status_writer.h"

namespace goodput::controllers {

/// What is known of each StorageTier between plans, and the one writer of its status. It is used
/// from one thread.
class Tiers {
 public:
  explicit Tiers(const Context& context)
      : context_(context), ladders_(context), statuses_(context.client, {}) {}

  /// Each ladder is read once for each assessment, and again after a change.
  model::ByName<model::scaling::TierScaler> scalers(const model::Fleet& fleet,
                                                    model::Shared<Assessment> assessment);
  /// Goes on from the plan's state, and writes the status. Returns whether the state is stored.
  /// Throws ApiError.
  bool store(const model::scaling::TierPlan& plan);
  /// A refusal shows in the tier's next reading.
  void resize(const model::scaling::ResizeTier& resize);

 private:
  /// A status is written again only when one of these has moved.
  using Digest = std::tuple<model::Time, std::int64_t, std::string_view, std::string,
                            model::scaling::TierState>;
  struct Known {
    model::scaling::TierScaler scaler;
    /// The assessment and the spec that the reading is for.
    std::optional<std::pair<model::Time, std::int64_t>> readFor;
    /// Until when a write that was refused is not sent again.
    model::Time refusedUntil;
    std::string refusal;
    std::optional<Digest> written;
  };

  Known& knownOf(const model::Tier& tier);

  const Context& context_;
  Ladders ladders_;
  StatusWriter statuses_;
  model::Shared<Assessment> assessment_;
  /// By UID.
  model::ByName<Known> known_;
};

}  // namespace goodput::controllers
