#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "model/sample.h"
#include "sim/rng.h"
#include "sim/world.h"

namespace goodput::sim {

/// What a node's exporters would say of it: all that a policy may know of its hardware.
class Exporters {
 public:
  Exporters(const Instruments& instruments, std::uint32_t seed);

  /// Nothing for a sample that goes missing. The world must be settled.
  std::optional<model::Sample> scrape(const Machine& machine, Duration now);

 private:
  /// How the jobs of one image show on a GPU.
  struct Image {
    bool spins = false;
    double workingPower = 0;
  };

  const Image& imageOf(const Job& job);
  double noisy(double reading);
  void addGpus(model::Sample& sample, const Machine& machine);
  model::Mount mountOf(const Machine& machine);

  Instruments instruments_;
  Rng rng_;
  Rng imageRng_;
  std::vector<Image> images_;
  std::normal_distribution<> normal_;
};

}  // namespace goodput::sim
