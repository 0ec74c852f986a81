#include "operator/metrics.h"

#include "operator/metrics/sections.h"

namespace goodput::app {
namespace {

constexpr metrics::Metric buildInfo{"goodput_build_info", "The operator's version."};
constexpr metrics::Metric leader{"goodput_leader", "Whether this replica leads."};

}  // namespace

std::string renderMetrics(const controllers::Results& results,
                          const controllers::Collector* collector) {
  metrics::Page page;
  const auto health = results.health.get();
  page.add(buildInfo, {{"version", GOODPUT_VERSION}}, 1);
  page.add(leader, {}, health != nullptr);
  if (collector) addTelemetry(page, collector->tally());
  if (health) {
    addHealth(page, *health);
    addLoad(page, *health);
    addPauses(page, *health);
    addGates(page, *health);
  }
  if (const auto assessment = results.assessment.get()) {
    addCosts(page, *assessment);
    addWorkloads(page, assessment->accounts);
  }
  if (const auto plans = results.scaling.get()) addScaling(page, *plans);
  if (const auto tiers = results.tiers.get()) addStorage(page, *tiers);
  if (const auto counts = results.replicas.get()) addReplicas(page, *counts);
  return std::move(page).text();
}

}  // namespace goodput::app
