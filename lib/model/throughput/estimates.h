#pragma once

#include <map>
#include <vector>

#include "model/economics/usage.h"
#include "model/throughput/bandwidth.h"
#include "model/throughput/plateau.h"
#include "model/throughput/productivity.h"
#include "model/throughput/read_rates.h"

namespace goodput::model::throughput {

/// What one workload was measured to read from a tier.
struct WorkloadReads {
  Workload workload;
  double mbps = 0;
};

/// What telemetry has taught one autoscaler.
class Estimates {
 public:
  Estimates() = default;
  /// Goes on from what an earlier leader had learned.
  Estimates(const ByName<double>& learnedMBps, const Checkpoint& checkpoint);

  /// Call it once for each interval.
  void learn(const Averaging& averaging, const Fleet& fleet, const FleetDiagnosis& diagnosis,
             const Usage& usage, Time now);

  /// So few intervals have passed that silence may only mean that rates are not ready.
  bool warmingUp() const { return intervals_ < 4; }
  const Productivities& productivities() const { return productivities_; }
  ByName<double> learnedMBps() const;
  /// Null unless the workload has held GPUs in the last few minutes.
  const Footprint* footprintOf(const Workload& workload) const;

  bool allProductive() const;
  Time latest() const { return latest_; }
  /// It has the least productive workloads, since a new leader takes the others to be healthy.
  Checkpoint checkpoint() const;

  /// By tier, with the pods that started too lately to show in the readings.
  ByName<Bandwidth> bandwidths(const Fleet& fleet, const FleetDiagnosis& diagnosis) const;
  /// What `gpus` GPUs of this pod's workload would read from the tier, at `fraction`. A pod on
  /// several `tiers` is taken to read evenly from them until its image has been measured there.
  Readers readers(const Pod& pod, double gpus, double fraction, const Bandwidth& tier,
                  std::size_t tiers) const;
  /// The few that read most in the last interval, heaviest first.
  std::vector<WorkloadReads> heaviestReaders(std::string_view tier) const;

 private:
  struct Survey;

  Survey survey(const Averaging& averaging, const Tier& tier, const Fleet& fleet,
                const FleetDiagnosis& diagnosis, const Usage& usage) const;
  void learnTier(const Tier& tier, const TierLoad& load, const Survey& survey);
  double partOf(const Pod& pod, std::string_view tier, std::size_t tiers) const;
  void learnFootprints(const Fleet& fleet);
  bool showsInReadings(const Pod& pod) const;

  int intervals_ = 0;
  Time latest_;
  Time previous_;
  Duration elapsed_ = 1s;
  Productivities productivities_;
  ReadRates readRates_;
  std::map<Workload, Footprint> footprints_;
  ByName<Plateau> plateaus_;
  ByName<Bandwidth> tiers_;
  ByName<std::vector<WorkloadReads>> heaviest_;
  /// By image and then tier, what was last read by its pods on several tiers.
  ByName<ByName<double>> splits_;
};

}  // namespace goodput::model::throughput
