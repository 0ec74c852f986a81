#pragma once

#include <optional>
#include <vector>

#include "cli/command.h"
#include "model/checks/diagnosis.h"

/// Objects that the model needs, where there is only telemetry and no cluster to tell of them.
namespace goodput::cli {

struct Prices {
  std::optional<double> node;
  std::optional<double> storage;

  std::vector<Flag> flags();
};

/// Adds a pool for the nodes that no other selects, at these prices.
void addDefaultPool(model::Cluster& cluster, const Prices& prices);

/// Gives a holder to each GPU that has none and is busy or, if `idleToo`, to all.
void nameHolders(model::Sample& sample, bool idleToo);

/// Gives each member the GPUs of its diagnosis, and a pod for each of their holders.
void inferPods(model::Fleet& fleet, const model::FleetDiagnosis& diagnosis);

}  // namespace goodput::cli
