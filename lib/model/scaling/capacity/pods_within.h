#pragma once

#include <algorithm>

#include "model/pod.h"
#include "model/scaling/capacity/fit.h"

namespace goodput::model::scaling {

/// The leading pods that ask for no more than `gpus` in all.
inline List<Pod> podsWithin(const List<Pod>& pods, double gpus) {
  const auto beyond = std::ranges::find_if(
      pods, [&](const Shared<Pod>& pod) { return (gpus -= pod->requests.gpus()) < -slack; });
  return {pods.begin(), beyond};
}

}  // namespace goodput::model::scaling
