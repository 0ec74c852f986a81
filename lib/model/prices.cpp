#include "model/prices.h"

#include <algorithm>
#include <array>

namespace goodput::model {
namespace {

constexpr std::array<std::string_view, 11> pricedBy{
    instanceTypeLabel, zoneLabel, karpenterCapacityLabel, "cloud.google.com/gke-spot",
    "cloud.google.com/gke-preemptible", "eks.amazonaws.com/capacityType",
    "kubernetes.azure.com/scalesetpriority", "cluster.x-k8s.io/interruptible",
    // Some types say nothing, and some clouds bill GPUs apart.
    "cloud.google.com/gke-accelerator", "nvidia.com/gpu.product", "nvidia.com/gpu.count"};

}  // namespace

Labels kindOfNode(const Labels& labels) {
  std::vector<Labels::Pair> kind;
  for (const std::string_view key : pricedBy) {
    if (const auto value = labels.find(key)) kind.emplace_back(key, *value);
  }
  return Labels(std::move(kind));
}

bool isOfKind(const Labels& labels, const Labels& kind) {
  return std::ranges::all_of(pricedBy,
                             [&](auto key) { return labels.find(key) == kind.find(key); });
}

bool isOfMachine(const Labels& labels, const Labels& kind) {
  return labels.find(instanceTypeLabel) && std::ranges::all_of(pricedBy, [&](std::string_view key) {
           return key.starts_with("nvidia.com/") || labels.find(key) == kind.find(key);
         });
}

bool mayBeOfKind(const Labels& labels, const Labels& kind) {
  return std::ranges::all_of(pricedBy, [&](auto key) {
    return !labels.find(key) || !kind.find(key) || labels[key] == kind[key];
  });
}

}  // namespace goodput::model
