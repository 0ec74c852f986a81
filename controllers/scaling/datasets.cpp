#include "controllers/scaling/datasets.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "controllers/clock.h"

namespace goodput::controllers {

using namespace std::chrono_literals;
using namespace model::scaling;
namespace fluid = api::fluid;

bool Datasets::sync() {
  const auto tiers = context_.caches.tiers.list();
  if (std::ranges::none_of(*tiers, [](const auto& tier) { return tier->preload.has_value(); })) {
    datasets_.reset();
    loads_.reset();
    return true;
  }
  if (!datasets_) {
    datasets_.emplace(context_.client, fluid::datasets, kube::InformerOptions{.optional = true},
                      fluid::decodeDataset, onChange_);
    loads_.emplace(context_.client, fluid::dataLoads,
                   kube::InformerOptions{.labelSelector = fluid::ourLoads, .optional = true},
                   fluid::decodeDataLoad, onChange_);
  }
  return datasets_->synced() && loads_->synced();
}

void Datasets::addTo(Snapshot& snapshot) {
  if (!datasets_) return;
  std::erase_if(refusedUntil_, [](const auto& each) { return each.second <= now(); });
  const auto datasets = datasets_->list();
  for (const auto& each : *datasets) {
    Dataset& dataset = snapshot.datasets[each->meta.key()] = *each;
    const auto load = loads_->find(each->meta.ns, fluid::nameOfLoad(each->meta));
    if (load) dataset.loadStarted = load->created;
    dataset.loadEnded = load ? load->ended : refusedUntil_.contains(each->meta.uid);
  }
}

void Datasets::load(const LoadData& load) {
  constexpr model::Duration retryAfter = 10min;
  const auto tier = api::tiers.referTo(load.tier);
  try {
    loads_->accept(
        context_.client.create(fluid::dataLoads.path(load.dataset.ns), fluid::dataLoadFor(load))
            .root());
    context_.events.record({tier, kube::EventType::Normal, "Loading",
                            fmt::format("The dataset {} is cold, and is loaded while a job waits.",
                                        load.dataset.key())});
  } catch (const kube::ApiError& error) {
    refusedUntil_[load.dataset.uid] = now() + retryAfter;
    context_.events.record(
        {tier, kube::EventType::Warning, "CannotLoad",
         fmt::format("The dataset {} stays cold: {}{}", load.dataset.key(), error.what(),
                     error.isForbidden() ? ". Set permissions.storage=true." : "")});
    onChange_();
  }
}

}  // namespace goodput::controllers
