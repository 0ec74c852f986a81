#pragma once

#include <optional>
#include <span>

#include "model/economics/usage.h"
#include "model/throughput/bandwidth.h"
#include "model/throughput/plateau.h"
#include "model/throughput/productivity.h"
#include "model/throughput/read_rates.h"

namespace goodput::model::throughput {

/// What telemetry has taught one averaging. It is learned anew after a restart, but for the
/// tiers' ceilings.
class Estimates {
 public:
  explicit Estimates(const ByName<double>& learnedMBps = {});

  /// Call it once for each interval.
  void learn(const Averaging& averaging, const Fleet& fleet, const FleetDiagnosis& diagnosis,
             const Usage& usage, Time now);

  /// So few intervals have passed that silence may only mean that rates are not ready.
  bool warmingUp() const { return intervals_ < 4; }
  const Productivities& productivities() const { return productivities_; }
  ByName<double> learnedMBps() const;

  /// By tier, with the pods that started too lately to show in the readings.
  ByName<Bandwidth> bandwidths(const Fleet& fleet) const;
  /// What `gpus` GPUs of this pod's workload would read from the tier, at `fraction`.
  Readers readers(const Pod& pod, double gpus, double fraction, const Bandwidth& tier) const;

 private:
  void learnTier(const Averaging& averaging, const Tier& tier, const FleetDiagnosis& diagnosis,
                 const Usage& usage, std::vector<PodReads>& lessons);
  bool showsInReadings(const Pod& pod) const;

  int intervals_ = 0;
  Time latest_;
  Time previous_;
  Productivities productivities_;
  ReadRates readRates_;
  ByName<Plateau> plateaus_;
  ByName<Bandwidth> tiers_;
};

}  // namespace goodput::model::throughput
