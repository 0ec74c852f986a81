#pragma once

#include <cstdint>
#include <random>

namespace goodput::sim {

using Rng = std::mt19937_64;

/// Each draws from a sequence of its own, so every policy meets the same jobs and faults.
enum class Stream : std::uint32_t { Jobs, Faults, Telemetry, Placement, Images, Teams };

inline Rng rngOf(std::uint32_t seed, Stream stream) {
  std::seed_seq seeds{seed, static_cast<std::uint32_t>(stream)};
  return Rng(seeds);
}

}  // namespace goodput::sim
