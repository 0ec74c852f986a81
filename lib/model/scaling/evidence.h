#pragma once

#include <optional>
#include <span>

#include "model/economics/usage.h"
#include "model/scaling/appetites.h"
#include "model/scaling/autoscaler.h"
#include "model/scaling/bandwidth.h"
#include "model/scaling/pace.h"
#include "model/scaling/plateau.h"

namespace goodput::model::scaling {

/// What telemetry has taught one autoscaler. It is learned anew after a restart, but for the
/// tiers' ceilings.
class Evidence {
 public:
  explicit Evidence(const ByName<double>& learnedMBps = {});

  /// Call it once for each interval.
  void learn(const Autoscaler& autoscaler, const Fleet& fleet, const FleetDiagnosis& diagnosis,
             const Usage& usage, Time now);

  /// So few intervals have passed that silence may only mean that rates are not ready.
  bool warmingUp() const { return intervals_ < 4; }
  const Paces& paces() const { return paces_; }
  ByName<double> learnedMBps() const;

  /// By tier, with the pods that started too lately to show in the readings.
  ByName<Bandwidth> bandwidths(const Fleet& fleet) const;
  /// What `gpus` GPUs of this pod's workload would read from the tier, at `pace`.
  Readers readers(const Pod& pod, double gpus, double pace, const Bandwidth& tier) const;

 private:
  void learnTier(const Autoscaler& autoscaler, const Tier& tier, const FleetDiagnosis& diagnosis,
                 const Usage& usage, std::vector<Meal>& lessons);
  bool showsInReadings(const Pod& pod) const;

  int intervals_ = 0;
  Time latest_;
  Time previous_;
  Paces paces_;
  Appetites appetites_;
  ByName<Plateau> plateaus_;
  ByName<Bandwidth> tiers_;
};

}  // namespace goodput::model::scaling
