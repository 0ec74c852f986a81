#pragma once

#include <optional>

#include "model/checks/diagnosis.h"

namespace goodput::model::placement {

/// How many batches the pod should read ahead to hide its node's tail latency. Absent where it has
/// not asked, nothing is measured, or what it has will do.
std::optional<int> newPrefetchDepth(const Pod& pod, const Diagnosis& node);

}  // namespace goodput::model::placement
