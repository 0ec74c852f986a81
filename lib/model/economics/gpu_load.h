#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/pool.h"
#include "model/sample.h"

namespace goodput::model {

/// The evidence behind a productive fraction, weakest first.
enum class Basis { Utilization, Power, Progress };

struct Productivity {
  double fraction = 0;
  Basis basis = Basis::Utilization;
};

/// How one card or MIG slice is used, as far as its own readings show.
struct GpuLoad {
  /// "namespace/name" of the pod that holds it, where the exporter says.
  InternedText pod;
  /// Its share of one card's readings: 1, or less for each of several slices.
  double cards = 1;
  bool sliced = false;
  Reading utilization;
  std::optional<Productivity> productivity;
};

std::vector<GpuLoad> gpuLoads(const std::vector<Gpu>& gpus, const PowerCurve& curve);

}  // namespace goodput::model
