#pragma once

#include "controllers/results.h"
#include "controllers/telemetry/collector.h"
#include "operator/metrics/page.h"

/// The parts of the /metrics page. A released name or label can never change.
namespace goodput::app::metrics {

void addTelemetry(Page& page, const controllers::Collector::Tally& tally);
/// Faults, taints and budgets.
void addHealth(Page& page, const controllers::Health& health);
/// What nodes and tiers read, and what their GPUs do meanwhile.
void addLoad(Page& page, const controllers::Health& health);
void addPauses(Page& page, const controllers::Health& health);
void addGates(Page& page, const controllers::Health& health);
/// What nodes and pools cost.
void addCosts(Page& page, const controllers::Assessment& assessment);
void addWorkloads(Page& page, const model::Accounts& accounts);
void addScaling(Page& page, const std::vector<model::scaling::Plan>& plans);
/// Tiers' sizes, decisions and shares.
void addStorage(Page& page, const std::vector<model::scaling::TierPlan>& plans);
void addReplicas(Page& page, const std::vector<controllers::ReplicaCount>& counts);

}  // namespace goodput::app::metrics
