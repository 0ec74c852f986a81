#pragma once

#include <cstdint>

#include "model/economics/power_levels.h"
#include "model/economics/usage.h"
#include "sim/exporters.h"

namespace goodput::sim {

/// The operator's view: the cluster's objects, and what the production checks and economics make
/// of its telemetry.
class Observer {
 public:
  /// An oracle's readings are exact, and its pods declare what they read.
  Observer(const World& world, std::uint32_t seed, bool oracle = false);

  /// Reads the objects anew.
  const model::Fleet& look();
  /// As the operator learns of a step: from the status that it wrote.
  void standOn(const model::PresentStep& step);
  Duration nextSample() const { return nextSample_; }
  /// Diagnoses the fleet that was last looked at, from new samples.
  model::Usage sample();

  const model::FleetDiagnosis& diagnosis() const { return diagnosis_; }

 private:
  const World& world_;
  bool oracle_;
  model::Cluster resources_;
  Exporters exporters_;
  Duration nextSample_{};
  model::Fleet fleet_;
  model::FleetDiagnosis diagnosis_;
  model::PowerLevels powerLevels_;
};

}  // namespace goodput::sim
