#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/types/outcome.h"

namespace goodput::model::scaling {

/// What is wanted of a tier now, and what that is worth.
struct TierDemand {
  /// The running readers, those that wait for nodes, and those that are held for the tier.
  throughput::Bandwidth readers;
  double runningMBps = 0;
  /// What its readers' GPUs cost an hour together, and how many of them have a price.
  double hourly = 0;
  double pricedGpus = 0;
  /// When it was measured. Absent while too little of it is.
  std::optional<Time> at;

  double wantedMBps() const { return std::max(readers.wantedMBps(), readers.readMBps); }
  /// The GPU time that an hour on that much bandwidth loses, in money, were demand `growth` times
  /// what it is.
  double hourlyLossAt(double mbps, double growth = 1) const;
};

/// Tells which held requests would run but for their holds: those that their pool, at its maximum,
/// and their quota have room for. Ask in the order of the queue.
class RoomForHeld {
 public:
  explicit RoomForHeld(const Ledger& ledger) : ledger_(ledger), quotas_(ledger.quotas) {}

  bool take(const Outcome& held);

 private:
  const Ledger& ledger_;
  Quotas quotas_;
  std::map<const PoolStock*, double> gpusLeft_;
};

/// By tier, of the running pods alone.
ByName<TierDemand> runningDemand(const Snapshot& snapshot, const throughput::Estimates& estimates);

/// Adds what one autoscaler's waiting pods would read, as far as their pools have room for them.
void addWaitingDemand(ByName<TierDemand>& demands, const Round& round, const Ledger& ledger,
                      std::span<const Outcome> outcomes);

}  // namespace goodput::model::scaling
