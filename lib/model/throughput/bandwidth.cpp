#include "model/throughput/bandwidth.h"

#include <algorithm>
#include <cmath>

namespace goodput::model::throughput {
namespace {

int classOf(const Readers& readers) {
  constexpr double classesPerDoubling = 4;
  return static_cast<int>(classesPerDoubling * std::log2(1 + readers.wantedMBps / readers.gpus));
}

void addTo(Readers& like, const Readers& readers) {
  like.gpus += readers.gpus;
  like.wantedMBps += readers.wantedMBps;
  like.productiveGpus += readers.productiveGpus;
}

/// Serves the lightest first; each gets what it wants or an equal share of what is left.
double output(const Bandwidth::Classes& classes, const Readers& extra, double mbps) {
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

void Bandwidth::add(std::string_view ns, const Readers& readers) {
  if (!ceilingMBps || readers.gpus <= 0) return;
  const Readers vouched = readers.vouchedFor();
  addTo(classes_[classOf(vouched)], vouched);
  Tenant& tenant = tenants_[std::string(ns)];
  tenant.wantedMBps += readers.wantedMBps;
  if (readers.declaredMBps <= 0) return;
  addTo(tenant.declared[classOf(vouched)], vouched * -1);
  addTo(tenant.declared[classOf(readers)], readers);
}

double Bandwidth::wantedMBps() const {
  double wanted = 0;
  for (const auto& [rank, readers] : classes_) wanted += readers.wantedMBps;
  return wanted;
}

double Bandwidth::outputAt(double mbps) const { return output(classes_, {}, mbps); }

double Bandwidth::gainFrom(std::string_view ns, const Readers& newcomers,
                           std::span<const Readers> ahead) const {
  if (down) return 0;
  if (!ceilingMBps || blind) return newcomers.productiveGpus;
  const auto gainAmong = [&](const Classes& classes) {
    const double mbps = std::max(*ceilingMBps, doubtful ? 0 : readMBps);
    const double gain = output(classes, newcomers, mbps) - output(classes, {}, mbps);
    return std::clamp(gain, 0.0, newcomers.productiveGpus);
  };
  const Tenant* tenant = lookUp(tenants_, ns);
  if (ahead.empty() && (!tenant || tenant->declared.empty())) return gainAmong(classes_);

  Classes seen = classes_;
  for (const Readers& each : ahead) addTo(seen[classOf(each)], each);
  if (tenant) {
    for (const auto& [rank, readers] : tenant->declared) addTo(seen[rank], readers);
  }
  std::erase_if(seen, [](const auto& each) { return each.second.gpus < 1e-9; });
  return gainAmong(seen);
}

}  // namespace goodput::model::throughput
