#include "model/gpus/cards.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace goodput::model {
namespace {

struct Sold {
  double whole = 0;
  /// In sevenths of a card, and in slices.
  double sliced = 0;
  double slices = 0;
};

/// Pods keep the GPUs that a device plugin withdraws, so those count too.
Sold soldBy(const Node& node) {
  Sold sold;
  const auto add = [&](const Resources::Other& each, double amount) {
    (each.isMigSlice() ? sold.sliced : sold.whole) += amount * each.gpusEach;
    sold.slices += each.isMigSlice() ? amount : 0;
  };
  for (const auto& each : node.allocatable.others) {
    if (each.isGpu()) add(each, each.amount);
  }
  for (const auto& each : node.capacity.others) {
    const double left = node.allocatable.get(each.name);
    // The kubelet keeps a former name for minutes, after the GPUs are sliced or renamed.
    const bool former = left == 0 && node.allocatable.gpus() > 0 && node.cardsOfClaims == 0;
    if (each.isGpu() && !former) add(each, std::max(0.0, each.amount - left));
  }
  return sold;
}

double numberIn(const Node& node, std::string_view label) {
  return base::parseNumber(node.labels[label]).value_or(0);
}

/// A device plugin that shares GPUs may not say so. Telemetry then lists a fraction of what is
/// sold. Half may also be the GPUs behind a failed PCIe switch, so that needs the label's word.
double replicasOf(const Node& node, double devicesSold, const SeenGpus& seen) {
  const double labelled =
      std::max(numberIn(node, "nvidia.com/gpu.replicas"),
               numberIn(node, "cloud.google.com/gke-max-shared-clients-per-gpu"));
  if (labelled > 1) return labelled;
  if (node.cardsOfClaims > 0) return 1;
  const double listed = std::max(seen.cards, seen.devices);
  if (listed == 0 || std::fmod(devicesSold, listed) != 0) return 1;
  const double replicas = devicesSold / listed;
  const double count = numberIn(node, "nvidia.com/gpu.count");
  return replicas > 1 && (count > 0 ? count == listed : replicas > 2) ? replicas : 1;
}

/// The most slices that fit a card, where the node sells them as whole GPUs; else 0.
double slicesPerCard(const Node& node) {
  constexpr std::string_view mark = "-MIG-";
  const std::string_view product = node.labels["nvidia.com/gpu.product"];
  const auto at = product.find(mark);
  const std::string_view profile = at != std::string_view::npos
                                       ? product.substr(at + mark.size())
                                       : node.labels["cloud.google.com/gke-gpu-partition-size"];
  const double sevenths = base::parseNumber(profile.substr(0, 1)).value_or(0);
  return sevenths > 0 ? std::floor(7 / sevenths) : 0;
}

double roundedUp(double cards) { return std::ceil(cards - 1e-6); }

}  // namespace

double Cards::heldBy(const Resources& requests) const {
  double held = 0;
  for (const auto& each : requests.others) {
    if (each.isGpu())
      held += each.amount * each.gpusEach * (each.isMigSlice() ? perSlice : perWhole);
  }
  return held;
}

Cards countCards(const Node& node, const SeenGpus& seen) {
  const Sold sold = soldBy(node);
  const double gpus = sold.whole + sold.sliced;
  if (gpus <= 0)
    return {.count = 1.0 * seen.cards, .devices = 1.0 * std::max(seen.cards, seen.devices)};

  Cards cards{.replicas = replicasOf(node, sold.whole + sold.slices, seen)};
  const double whole = sold.whole / cards.replicas;
  cards.devices = whole + sold.slices / cards.replicas;
  cards.count = whole;
  cards.perWhole = 1 / cards.replicas;
  if (sold.sliced > 0) {
    // Slices seldom add up to seven sevenths, so those that there are share their cards.
    cards.count = std::max({whole + roundedUp(sold.sliced / cards.replicas), 1.0 * seen.cards,
                            1.0 * node.cardsOfClaims, numberIn(node, "nvidia.com/gpu.count")});
    cards.perSlice = (cards.count - whole) / sold.sliced;
  } else if (node.cardsOfClaims > 0) {
    // These cards may be cut into slices on demand.
    cards.devices = std::max(whole, 1.0 * seen.devices);
  } else if (const double most = slicesPerCard(node); most > 0 || seen.devices > 0) {
    cards.count = std::max(most > 0 ? roundedUp(whole / most) : 0, 1.0 * seen.cards);
    cards.perWhole = cards.count / sold.whole;
  }
  cards.perGpu = cards.count / gpus;
  // With none left, it is the device plugin that is away.
  if (node.allocatable.gpus() > 0 || node.cardsOfClaims > 0) {
    const double withdrawn = cards.count - cards.heldBy(node.allocatable);
    cards.withdrawn = withdrawn > 1e-6 ? withdrawn : 0;
  }
  return cards;
}

}  // namespace goodput::model
