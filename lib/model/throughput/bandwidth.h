#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/object.h"

namespace goodput::model::throughput {

/// GPUs that read from a tier.
struct Readers {
  double gpus = 0;
  /// What they would read, and how many productive GPUs they would then be worth.
  double wantedMBps = 0;
  double productiveGpus = 0;
  /// The part of `wantedMBps` for which there is only their own annotation.
  double declaredMBps = 0;

  Readers operator*(double factor) const {
    return {gpus * factor, wantedMBps * factor, productiveGpus * factor, declaredMBps * factor};
  }
  /// As other tenants see them.
  Readers vouchedFor() const { return {gpus, wantedMBps - declaredMBps, productiveGpus}; }
};

/// A tier's shared bandwidth, split max-min fairly among GPUs. Holds, the tier's size and the
/// advice on other tiers all rest on this one model.
class Bandwidth {
 public:
  /// Grouped by want for each GPU, lightest first, so that a split takes few steps on any fleet.
  using Classes = std::map<int, Readers>;
  struct Tenant {
    double wantedMBps = 0;
    /// What its declarations add to the classes. They count against its own workloads alone.
    Classes declared;
  };

  std::string tier;
  /// Declared or learned. With none there is always headroom.
  std::optional<double> ceilingMBps;
  double readMBps = 0;
  /// For each productive GPU.
  double meanReadRate = 0;
  /// By its measured traffic.
  bool saturated = false;
  bool down = false;
  /// Too few of its busy nodes report their reads.
  bool blind = false;
  /// As in `TierLoad`.
  bool doubtful = false;

  void add(std::string_view ns, const Readers& readers);
  /// By `tenantOf` their pods.
  const ByName<Tenant>& tenants() const { return tenants_; }
  double wantedMBps() const;
  /// Its readers want more than it can deliver.
  bool overdrawn() const { return ceilingMBps && wantedMBps() > *ceilingMBps; }

  /// How many productive GPUs its readers would be worth on that much bandwidth.
  double outputAt(double mbps) const;
  /// How many productive GPUs the whole tier gains if these join it, after those `ahead` have.
  double gainFrom(std::string_view ns, const Readers& newcomers,
                  std::span<const Readers> ahead = {}) const;

 private:
  Classes classes_;
  ByName<Tenant> tenants_;
};

}  // namespace goodput::model::throughput
