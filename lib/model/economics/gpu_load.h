#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/gpus/devices.h"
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
  CardId card = 0;
  /// Its share of one card's readings: 1, or less for each of several slices.
  double cards = 1;
  bool sliced = false;
  bool stalled = false;
  /// Its memory is in use most of the time, which explains a low power.
  bool memoryBound = false;
  Reading utilization;
  /// As a share of its limit.
  Reading power;
  /// Nothing for a stall, and otherwise its utilisation.
  std::optional<Productivity> productivity;

  /// It does more than a driver or a monitor would make it do.
  bool busy() const { return utilization > 0.05; }
};

/// `stalledBefore` names the GPUs whose stall has been reported. Their thresholds lie a
/// tenth further out, so that noise cannot end a stall.
GpuLoad loadOf(const Gpu& gpu, const PowerCurve& curve, std::span<const std::string> stalledBefore);
std::vector<GpuLoad> gpuLoads(const std::vector<Gpu>& gpus, const PowerCurve& curve,
                              std::span<const std::string> stalledBefore);

}  // namespace goodput::model
