#include <algorithm>

#include "model/names.h"
#include "operator/metrics/sections.h"

namespace goodput::app::metrics {
namespace {

constexpr Metric gatedPods{"goodput_gated_pods", "Pods that wait at Goodput's scheduling gate."};

}  // namespace

void addGates(Page& page, const controllers::Health& health) {
  const auto gated = std::ranges::count_if(health.fleet->cluster.pods, [](const auto& pod) {
    return std::ranges::count(pod->gates, model::names::admissionGate) > 0;
  });
  page.add(gatedPods, {}, static_cast<double>(gated));
}

}  // namespace goodput::app::metrics
