#include "model/throughput/bandwidth.h"

#include <algorithm>
#include <cmath>

namespace goodput::model::throughput {
namespace {

int classOf(const Readers& readers) {
  constexpr double classesPerDoubling = 4;
  return static_cast<int>(classesPerDoubling * std::log2(1 + readers.wantedMBps / readers.gpus));
}

/// Serves the lightest first; each gets what it wants or an equal share of what is left.
double output(const std::map<int, Readers>& classes, const Readers& extra, double mbps) {
  double gpus = extra.gpus;
  for (const auto& [rank, readers] : classes) gpus += readers.gpus;

  double productive = 0;
  const auto serve = [&](const Readers& readers) {
    const double given = std::min(readers.wantedMBps, mbps * readers.gpus / gpus);
    productive +=
        readers.productiveGpus * (readers.wantedMBps > 0 ? given / readers.wantedMBps : 1);
    mbps -= given;
    gpus = std::max(gpus - readers.gpus, 1e-9);
  };
  const auto heavier = extra.gpus > 0 ? classes.upper_bound(classOf(extra)) : classes.end();
  for (auto each = classes.begin(); each != heavier; ++each) serve(each->second);
  if (extra.gpus > 0) serve(extra);
  for (auto each = heavier; each != classes.end(); ++each) serve(each->second);
  return productive;
}

}  // namespace

void Bandwidth::add(const Readers& readers) {
  if (!ceilingMBps || readers.gpus <= 0) return;
  Readers& like = classes[classOf(readers)];
  like.gpus += readers.gpus;
  like.wantedMBps += readers.wantedMBps;
  like.productiveGpus += readers.productiveGpus;
}

bool Bandwidth::overdrawn() const {
  double wanted = 0;
  for (const auto& [rank, readers] : classes) wanted += readers.wantedMBps;
  return ceilingMBps && wanted > *ceilingMBps;
}

double Bandwidth::gainFrom(const Readers& newcomers) const {
  if (down) return 0;
  if (!ceilingMBps || blind) return newcomers.productiveGpus;
  const double mbps = std::max(*ceilingMBps, readMBps);
  const double gain = output(classes, newcomers, mbps) - output(classes, {}, mbps);
  return std::clamp(gain, 0.0, newcomers.productiveGpus);
}

}  // namespace goodput::model::throughput
