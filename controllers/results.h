#pragma once

#include "controllers/notifier.h"
#include "model/economics/accounts.h"
#include "model/economics/price_import.h"
#include "model/economics/usage.h"
#include "model/health/plan.h"
#include "model/scaling/plan.h"

namespace goodput::controllers {

/// The outcome of a health pass. One follows every change within a second.
struct Health {
  model::Shared<model::Fleet> fleet;
  model::Shared<model::FleetDiagnosis> diagnosis;
  model::ByName<model::TaintRecord> records;
  model::ByName<model::PolicyTally> tallies;
  bool mayTaint = false;
  std::vector<model::JobOrder> tests;
  /// When the pass planned.
  model::Time at;

  std::optional<model::Pause> pause() const { return model::pauseAt(fleet->cluster.pauses, at); }
};

/// The fleet's usage and accounts, once an interval.
struct Assessment {
  model::Time at;
  model::Shared<model::Fleet> fleet;
  /// Only its faults and traffic: kept whole for an interval, it would double what diagnoses hold.
  model::Shared<model::FleetDiagnosis> diagnosis;
  model::Usage usage;
  model::Accounts accounts;
  /// By tier and then image, in MB/s for each GPU.
  model::ByName<model::ByName<double>> appetites;
  model::Savings hourlySavings;
};

/// What a WorkloadAutoscaler wants of its target.
struct ReplicaCount {
  model::Meta autoscaler;
  int desired = 0;
};

/// What controllers hand downstream. A replica that does not lead has none.
struct Results {
  Latest<Health> health;
  Latest<Assessment> assessment;
  /// By the pool's UID.
  Latest<model::ByName<model::PriceImport>> prices;
  Latest<std::vector<model::scaling::Plan>> scaling;
  Latest<std::vector<model::scaling::TierPlan>> tiers;
  Latest<std::vector<ReplicaCount>> replicas;
};

}  // namespace goodput::controllers
