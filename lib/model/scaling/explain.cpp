#include "model/scaling/explain.h"

#include <fmt/core.h>

#include "model/checks/table.h"
#include "model/scaling/allowance.h"
#include "model/text.h"

namespace goodput::model::scaling {
namespace {

std::string subjectOf(const Offer& offer) {
  const int nodes = offer.packing.awaitedNodes;
  if (nodes > 0) return fmt::format("{} in {}", counted(nodes, "more node"), offer.supply->name());
  return fmt::format("Running {} in {}", counted(std::ssize(offer.pods), "pod"),
                     offer.supply->name());
}

std::string costOf(const Pass& pass, const Offer& offer) {
  const auto cost = offer.price.marginalCost();
  if (!cost) return subjectOf(offer) + " would add no productive hours";
  const double ceiling = *pass.autoscaler.ceiling;
  return fmt::format(
      "{} would cost {:.2f} a productive GPU-hour, {}", subjectOf(offer), *cost,
      *cost > ceiling ? fmt::format("above the ceiling of {:.2f}", ceiling)
                      : fmt::format("and a held workload must get under {:.2f}", offer.price.bar));
}

std::string aboveCeiling(const Offer& offer) {
  const Pace& pace = offer.price.pace;
  if (pace.fraction > 0.9) {
    return "the pool is too dear even for a healthy job. A cheaper pool or a higher ceiling";
  }
  const std::string productive =
      fmt::format("its GPUs are {:.0f}% productive", 100 * pace.fraction);
  if (pace.cause.empty()) {
    return productive + ", and no check explains why. Keeping them busier or a higher ceiling";
  }
  return fmt::format("{} because of {}. {} or a higher ceiling", productive, pace.cause,
                     isStorageCause(pace.cause) ? "Faster storage" : "Mending that");
}

std::string storageBound(Pass& pass, const Offer& offer) {
  const Bandwidth& tier = pass.bandwidthOf(*offer.supply);
  const std::string& name = offer.supply->pool->storageTier;
  if (tier.down) return fmt::format("the tier {} is down. Only its return", name);
  return fmt::format(
      "the tier {} has {:.0f} MB/s to share and {}, so this workload would take its bandwidth from "
      "others. A faster tier, a local cache or fewer readers",
      name, tier.ceilingMBps.value_or(0),
      tier.saturated ? fmt::format("{:.0f} are read", tier.readMBps) : "too little is left");
}

std::string untilWhen(Pass& pass, const Demand& demand, const Offer& offer) {
  const Autoscaler& autoscaler = pass.autoscaler;
  if (!autoscaler.scaleUpOnHoldExpiry || pass.bandwidthOf(*offer.supply).down) {
    return "It waits until then.";
  }
  const Time expiry = demand.wait->since + autoscaler.maxHold;
  const Time turn = pass.nextRelease(pass.bandwidthOf(*offer.supply));
  return fmt::format("From {} it is let through regardless, after any that have waited longer.",
                     clockTime(std::max(expiry, turn)));
}

std::string heldOnCost(Pass& pass, const Demand& demand, const Offer& offer) {
  const std::string why = offer.price.blind
                              ? "Still held: telemetry is missing, which ends no hold. Its return"
                          : offer.obstacle == reasons::storageBound
                              ? costOf(pass, offer) + "; " + storageBound(pass, offer)
                              : costOf(pass, offer) + "; " + aboveCeiling(offer);
  return fmt::format("{} would help. {}", why, untilWhen(pass, demand, offer));
}

std::string limitOf(const Pass& pass, const Supply& supply, std::string_view limit) {
  if (limit == reasons::atMaximum) {
    return fmt::format("the pool has {} of at most {}. It waits for room; raising {} would help",
                       supply.size() + std::ssize(supply.failed), supply.limits().maxNodes,
                       supply.taintedNodes > supply.limits().maxSurge
                           ? "maxNodes, or maxSurge to stand in for faulty nodes,"
                           : "maxNodes");
  }
  if (limit == reasons::overBudget) {
    return fmt::format(
        "each costs {:.2f} an hour and the pools already cost {:.2f} of at most {:.2f}. It waits "
        "for room; raising maxHourlyCost would help",
        *supply.hourlyPrice, hourlyBill(pass), *pass.autoscaler.maxHourlyCost);
  }
  if (limit == reasons::backingOff) {
    return fmt::format("{}. The pool is tried again at {}", supply.record->backOff->cause,
                       clockTime(supply.record->backOff->until));
  }
  if (limit == reasons::newNodesFaulty) {
    return fmt::format("its new nodes keep failing {}. Mend their image, then edit the GPUPool",
                       supply.failingCheck);
  }
  if (limit == reasons::unpriced) {
    return "its price is unknown. Give the GPUPool a price, and a storage tier that exists";
  }
  if (limit == reasons::clusterUnready) return pass.halt + ". It waits until they are back";
  return "the pool cannot be resized. See the PoolAutoscaler's Ready condition";
}

}  // namespace

std::string explainTaken(const Pass& pass, const Offer& offer, std::string_view reason) {
  const std::string& pool = offer.supply->name();
  const std::string pods = counted(std::ssize(offer.pods), "pod");
  const std::string nodes = counted(offer.packing.awaitedNodes, "node");
  std::string text =
      offer.packing.awaitedNodes == 0 ? fmt::format("{} has room for {}", pool, pods)
      : offer.supply->group
          ? fmt::format("{} gets {} for {}", pool, nodes, pods)
          : fmt::format("{} needs {} for {} from its own autoscaler", pool, nodes, pods);
  if (const auto cost = offer.price.marginalCost()) {
    text += fmt::format(", at {:.2f} a productive GPU-hour", *cost);
  }
  if (reason == reasons::priority) return text + "; its priority is never held.";
  if (reason == reasons::gangStarted) return text + "; the rest of the gang runs already.";
  if (reason == reasons::standIn) return text + ", so that they can leave a faulty node.";
  if (reason == reasons::holdExpired) {
    return fmt::format("{}; it has waited {}.", text, formatDuration(pass.autoscaler.maxHold));
  }
  return text + '.';
}

std::string explainObstacle(Pass& pass, const Demand& demand, const Offer& offer) {
  if (offer.obstacle == reasons::measuring) {
    return "Waiting for the first readings, which take up to four intervals.";
  }
  if (offer.obstacle == offer.price.objection) return heldOnCost(pass, demand, offer);
  return fmt::format("It needs {} in {}, but {}.", counted(offer.packing.newNodes, "more node"),
                     offer.supply->name(), limitOf(pass, *offer.supply, offer.obstacle));
}

}  // namespace goodput::model::scaling
