#include "model/placement/prefetch.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/names.h"

namespace goodput::model::placement {
namespace {

/// Each batch in flight takes the pod's memory.
constexpr double deepest = 64;

}  // namespace

std::optional<int> newPrefetchDepth(const Pod& pod, const Diagnosis& node) {
  const Hints& hints = pod.hints();
  if (!hints.tunePrefetch || !hints.stepSeconds || !node.tailLatencySeconds) return std::nullopt;
  // One for each step that passes during a slow read, and one for the GPU to take next.
  const double steps = std::max(1.0, std::ceil(*node.tailLatencySeconds / *hints.stepSeconds));
  const double wanted = std::min(steps + 1, deepest);
  // Too deep costs little, so the depth falls only when it is double what is needed.
  const auto present = base::parseNumber(pod.annotations[names::prefetchBatches]);
  if (present >= wanted && present < 2 * wanted) return std::nullopt;
  return static_cast<int>(wanted);
}

}  // namespace goodput::model::placement
