#include "api/storage/fluid.h"

#include <nlohmann/json.hpp>

#include "api/fields.h"
#include "kube/quantity.h"

namespace goodput::api::fluid {
namespace {

/// While a load that has ended is there, no other is made for its dataset.
constexpr int keepEndedSeconds = 3600;

/// Fluid shows sizes as "12.50GiB" or "0.00B", and "[Calculating]" until it knows them.
double bytesOf(json::View size) {
  std::string_view text = size.text();
  if (text.ends_with('B')) text.remove_suffix(1);
  return kube::parseQuantity(text).value_or(0);
}

std::string workerLabelOf(const model::Meta& dataset) {
  constexpr std::size_t tooLong = 63;
  const std::string prefix = "fluid.io/s-";
  const std::string label = prefix + dataset.ns + '-' + dataset.name;
  return label.size() < tooLong ? label : prefix + dataset.uid;
}

}  // namespace

model::scaling::Dataset decodeDataset(json::View object) {
  const model::Meta meta = decodeMeta(object);
  const auto status = object["status"];
  return {.meta = meta,
          .bytes = bytesOf(status["ufsTotal"]),
          .cachedBytes = bytesOf(status["cacheStates"]["cached"]),
          .cacheCapacityBytes = bytesOf(status["cacheStates"]["cacheCapacity"]),
          .workerLabel = workerLabelOf(meta)};
}

DataLoad decodeDataLoad(json::View object) {
  const auto phase = object["status"]["phase"].text();
  return {decodeMeta(object).created, phase == "Complete" || phase == "Failed"};
}

std::string nameOfLoad(const model::Meta& dataset) { return "goodput-" + dataset.uid; }

Json dataLoadFor(const model::scaling::LoadData& load) {
  const auto& [dataset, tier] = load;
  const Json owner{{"apiVersion", tiers.apiVersion()},
                   {"kind", tiers.name},
                   {"name", tier.name},
                   {"uid", tier.uid}};
  return {{"apiVersion", dataLoads.apiVersion()},
          {"kind", dataLoads.name},
          {"metadata",
           {{"name", nameOfLoad(dataset)},
            {"labels", {{"app.kubernetes.io/managed-by", "goodput"}}},
            {"ownerReferences", Json::array({owner})}}},
          {"spec",
           {{"dataset", {{"name", dataset.name}, {"namespace", dataset.ns}}},
            {"ttlSecondsAfterFinished", keepEndedSeconds}}}};
}

}  // namespace goodput::api::fluid
