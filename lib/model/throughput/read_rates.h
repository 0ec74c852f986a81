#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/economics/usage.h"
#include "model/throughput/checkpoint.h"

namespace goodput::model::throughput {

/// One pod's part in its node's reads.
struct PodReads {
  const PodUsage* usage = nullptr;
  double readMBps = 0;

  /// Never zero, so that it can divide.
  double productiveGpus() const;
  /// The same for estimates that other tenants meet, which a declared reference rate cannot lower.
  double vouchedGpus() const;
};

/// How many MB/s from each of its tiers it takes to keep one GPU productive, for each workload and
/// image.
class ReadRates {
 public:
  /// Only a node's reads from a tier are measured. They are split in proportion to what each pod's
  /// image would read at its speed, and learning from that split improves the next: over nodes with
  /// different mixes of images, the estimates converge.
  std::vector<PodReads> split(const NodeUsage& node, const Fleet& fleet, const Tier& tier,
                              double readMBps) const;
  void learn(std::span<const PodReads> reads, Time now);

  std::optional<double> measured(const Workload& workload) const;
  std::optional<double> ofImage(const std::string& image) const;
  ByName<double> ofImages() const;
  /// Starts from what an earlier leader had learned of images.
  void restore(const ByName<double>& ofImages, Time now);

  /// For the workloads that the checkpoint lists, and the images that ran last.
  void save(Checkpoint& checkpoint) const;
  void restore(const Checkpoint& checkpoint);

 private:
  struct Estimate {
    double mbps = 0;
    Time updated;
    /// This interval's sums.
    double read = 0;
    double productiveGpus = 0;

    void count(double readMBps, double gpus);
    void settle(Time now);
  };

  std::map<Workload, Estimate> workloads_;
  ByName<Estimate> images_;
};

}  // namespace goodput::model::throughput
