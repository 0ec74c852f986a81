#include "controllers/reports/statuses.h"

#include <nlohmann/json.hpp>

#include "api/statuses.h"
#include "controllers/once.h"

namespace goodput::controllers {
namespace {

template <typename T>
void addAll(kube::WorkQueue& queue, const model::List<T>& resources) {
  for (const auto& resource : resources) queue.add(resource->meta.name);
}

}  // namespace

Statuses::Statuses(const Context& context, const Results& results)
    : results_(results),
      writer_(context.client, context.interval * 4),
      policies_({.name = "policies"}, once([this](const auto& name) { writePolicy(name); })),
      pools_({.name = "pools"}, once([this](const auto& name) { writePool(name); })),
      health_(results.health.subscribe(
          [this] { addAll(policies_, results_.health.get()->fleet->cluster.policies); })),
      assessment_(results.assessment.subscribe(
          [this] { addAll(pools_, results_.assessment.get()->fleet->cluster.pools); })) {}

void Statuses::saveNow() {
  writer_.hurry();
  if (const auto assessment = results_.assessment.get())
    addAll(pools_, assessment->fleet->cluster.pools);
}

void Statuses::writePolicy(const std::string& name) {
  const auto health = results_.health.get();
  const auto policy = model::named(health->fleet->cluster.policies, name);
  if (!policy) return;
  const model::PolicyTally& tally = health->tallies.at(name);
  writer_.write(
      api::policies, policy->meta, api::encodePolicyStatus(tally),
      api::policyConditions(*policy, *health->fleet, tally, health->mayTaint, health->pause()));
}

void Statuses::writePool(const std::string& name) {
  const auto assessment = results_.assessment.get();
  const model::Fleet& fleet = *assessment->fleet;
  const auto pool = model::named(fleet.cluster.pools, name);
  if (!pool) return;
  const model::PoolAccount& account = assessment->accounts.pools.at(name);
  const auto advice = model::adviseOnStorage(*pool, account, fleet, *assessment->diagnosis);
  const auto imports = results_.prices.get();
  const model::PriceImport* latest = imports ? model::lookUp(*imports, pool->meta.uid) : nullptr;
  const model::PriceImport prices = latest ? *latest : model::PriceImport{pool->prices.imported};
  writer_.write(api::pools, pool->meta, api::encodePoolStatus(*pool, account, advice, prices),
                api::poolConditions(*pool, fleet, prices));
}

}  // namespace goodput::controllers
