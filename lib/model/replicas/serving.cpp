#include "model/replicas/serving.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/text.h"

namespace goodput::model::replicas {
namespace {

struct Census {
  int stalled = 0;
  /// Those of them that once worked. Making up for the others too would never end.
  int lost = 0;
  /// Ready and not stalled: with a reading, and without.
  int measured = 0;
  int silent = 0;
  /// Of the measured ones, in replicas at their target.
  double load = 0;
  /// Of those of them that have a price.
  double hourlyCost = 0;
  double pricedGpus = 0;
};

double targetOf(const Autoscaler& autoscaler) {
  return autoscaler.load ? autoscaler.load->targetPerReplica : autoscaler.targetUtilization;
}

Census count(const Autoscaler& autoscaler, const std::vector<Replica>& replicas) {
  Census census;
  for (const Replica& replica : replicas) {
    const Reading reading = autoscaler.load ? replica.load : replica.utilization;
    if (!replica.stall.empty()) {
      ++census.stalled;
      census.lost += replica.bornStalled ? 0 : 1;
    } else if (replica.pod->ready && !reading) {
      ++census.silent;
    } else if (replica.pod->ready) {
      ++census.measured;
      census.load += *reading / targetOf(autoscaler);
      census.hourlyCost += replica.hourlyCost.value_or(0);
      census.pricedGpus += replica.hourlyCost ? replica.gpus : 0;
    }
  }
  return census;
}

int wholeReplicas(double load) { return static_cast<int>(std::ceil(std::min(load, 1e9) - 1e-9)); }

/// Doubt counts against a change: a replica with no reading is idle to a rise, and at its target to
/// a fall.
int replicasFor(const Autoscaler& autoscaler, const Census& census, int current) {
  const int places = std::max(current - census.lost, census.measured + census.silent);
  if (census.load > places * (1 + autoscaler.up.tolerance)) {
    return std::max(current, census.lost + wholeReplicas(census.load));
  }
  const double load = census.load + census.silent;
  if (load < (census.measured + census.silent) * (1 - autoscaler.down.tolerance)) {
    return std::min(current, wholeReplicas(load));
  }
  return current;
}

std::string describeLoad(const Autoscaler& autoscaler, const Census& census) {
  const double target = targetOf(autoscaler);
  const double mean = target * census.load / census.measured;
  const std::string over = counted(census.measured, "replica");
  if (autoscaler.load) {
    return fmt::format("{} averages {:.1f} over {}, against a target of {:g}.",
                       autoscaler.load->metric, mean, over, target);
  }
  return fmt::format("GPU utilisation averages {:.0f}% over {}, against a target of {:.0f}%.",
                     100 * mean, over, 100 * target);
}

/// A server's idle time is headroom, so each GPU-hour of a new replica counts as productive.
Advice growIfAffordable(const Autoscaler& autoscaler, const Census& census, int current,
                        Advice growth) {
  if (!autoscaler.ceiling) return growth;
  if (census.pricedGpus <= 0) {
    growth.message += " Its nodes have no price, so the ceiling is not applied.";
    return growth;
  }
  const double cost = census.hourlyCost / census.pricedGpus;
  if (cost <= *autoscaler.ceiling) return growth;
  return {current, reasons::aboveCeiling,
          fmt::format("{} Another would cost {:.2f} a GPU-hour, above the ceiling of {:.2f}.",
                      growth.message, cost, *autoscaler.ceiling),
          true};
}

}  // namespace

Advice adviseServing(const Autoscaler& autoscaler, const Situation& situation) {
  const int current = situation.current;
  const Census census = count(autoscaler, situation.replicas);
  const std::string stalls = describeStalls(situation.replicas);
  if (census.measured == 0) {
    if (census.stalled > 0) return {current, reasons::storageBound, stalls, true};
    return {current, reasons::noSignal,
            fmt::format("No ready replica has a reading of {}.",
                        autoscaler.load ? autoscaler.load->metric : "GPU utilisation")};
  }

  const int wanted = replicasFor(autoscaler, census, current);
  const std::string facts = describeLoad(autoscaler, census) + (stalls.empty() ? "" : " " + stalls);
  if (wanted > current) {
    return growIfAffordable(autoscaler, census, current, {wanted, reasons::aboveTarget, facts});
  }
  // The target picks which pods go, and might keep only the stalled ones.
  if (census.stalled > 0) return {current, reasons::storageBound, facts, true};
  return {wanted, wanted < current ? reasons::belowTarget : reasons::onTarget, facts};
}

}  // namespace goodput::model::replicas
