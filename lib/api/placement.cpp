#include "api/placement.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "model/placement/storage.h"

namespace goodput::api {
namespace {

using namespace model::placement;

// Tenants decide how many images there are, and how long their names.
constexpr std::size_t mostImages = 100;
constexpr std::size_t longestImage = 512;

double toTwoFigures(double amount) {
  const double unit = std::pow(10, std::floor(std::log10(std::max(amount, 10.0))) - 1);
  return std::round(amount / unit) * unit;
}

}  // namespace

Json encodeCapacity(const model::FleetNode& member, const model::Diagnosis& diagnosis) {
  Json json;
  if (const auto mbps = deliverableMBps(member, diagnosis)) json["storageMBps"] = std::round(*mbps);
  if (member.pool && member.pool->networkMBps) json["networkMBps"] = *member.pool->networkMBps;
  if (member.pool && member.pool->ioCpus) json["ioCPUs"] = *member.pool->ioCpus;
  return json;
}

Capacity decodeCapacity(json::View report) {
  const auto declared = report["status"]["capacity"];
  Capacity capacity{report["metadata"]["name"].string()};
  capacity.amounts[Storage] = declared["storageMBps"].number().value_or(0);
  capacity.amounts[Network] = declared["networkMBps"].number().value_or(0);
  capacity.amounts[IoCpus] = declared["ioCPUs"].number().value_or(0);
  return capacity;
}

Json encodeAppetites(const model::ByName<double>& mbpsPerGpu) {
  std::vector<std::pair<double, std::string_view>> ranked;
  for (const auto& [image, mbps] : mbpsPerGpu) {
    if (image.size() <= longestImage) ranked.emplace_back(toTwoFigures(mbps), image);
  }
  std::ranges::sort(ranked, std::greater());
  ranked.resize(std::min(ranked.size(), mostImages));
  Json list = Json::array();
  for (const auto& [mbps, image] : ranked) list.push_back({{"image", image}, {"mbpsPerGPU", mbps}});
  return list;
}

model::ByName<double> decodeAppetites(json::View tier) {
  model::ByName<double> appetites;
  for (const auto each : tier["status"]["appetites"].items()) {
    appetites[each["image"].string()] = each["mbpsPerGPU"].number().value_or(0);
  }
  return appetites;
}

}  // namespace goodput::api
