#include "controllers/prices/price_controller.h"

#include <fmt/core.h>

#include "controllers/clock.h"
#include "telemetry/price_list.h"

namespace goodput::controllers {
namespace {

/// OpenCost refreshes each minute, and Karpenter twice a day. Each import changes the pool for all
/// controllers, so it is rare while nothing lacks a price.
constexpr int intervalsBetweenImports = 20;
constexpr int intervalsWhileUnpriced = 4;

bool lacksAPrice(const model::Pool& pool, const model::Fleet& fleet) {
  return pool.prices.imported.prices.empty() ||
         std::ranges::any_of(fleet.members, [&](const model::FleetNode& each) {
           return each.pool.get() == &pool && !each.hourlyPrice;
         });
}

}  // namespace

PriceController::PriceController(const Context& context, Results& results)
    : context_(context),
      results_(results),
      queue_({.name = "prices", .maxBackoff = context.interval},
             [this](const auto&) { return reconcile(); }) {
  queue_.add("fleet");
}

model::PriceList PriceController::fetch(model::PriceSource source) {
  const bool openCost = source == model::PriceSource::OpenCost;
  const std::string& url = openCost ? context_.priceUrls.openCost : context_.priceUrls.karpenter;
  if (url.empty()) {
    return {.failure = fmt::format("the chart's value prices.{} is not set",
                                   openCost ? "openCostURL" : "karpenterURL")};
  }
  const http::Reply reply = http_.send({.url = url}, stop_.get_token());
  if (reply.ok()) return telemetry::readPriceList(reply.body);
  return {.failure =
              "its page cannot be read: " +
              (reply.failure.empty() ? fmt::format("status {}", reply.status) : reply.failure)};
}

std::optional<model::Duration> PriceController::reconcile() {
  const auto health = results_.health.get();
  if (!health) return context_.interval;
  const model::Fleet& fleet = *health->fleet;
  const auto before = results_.prices.get();
  std::map<model::PriceSource, model::PriceList> lists;
  model::ByName<model::PriceImport> imports;
  for (const auto& pool : fleet.cluster.pools) {
    if (!pool->prices.source) continue;
    const std::string& uid = pool->meta.uid;
    const model::PriceImport* last = before ? model::lookUp(*before, uid) : nullptr;
    if (last && last->source != pool->prices.source) last = nullptr;
    const int intervals =
        lacksAPrice(*pool, fleet) ? intervalsWhileUnpriced : intervalsBetweenImports;
    if (last && now() < importedAt_[uid] + intervals * context_.interval) {
      imports[uid] = *last;
      continue;
    }
    const model::PriceSource source = *pool->prices.source;
    if (!lists.contains(source)) lists[source] = fetch(source);
    importedAt_[uid] = now();
    imports[uid] = importPrices(*pool, last ? last->imported : pool->prices.imported, lists[source],
                                fleet, *health->diagnosis, now());
    imports[uid].source = source;
  }
  std::erase_if(importedAt_, [&](const auto& each) { return !imports.contains(each.first); });
  results_.prices.publish(std::move(imports));
  return context_.interval;
}

}  // namespace goodput::controllers
