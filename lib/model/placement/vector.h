#pragma once

#include <array>
#include <cstddef>

namespace goodput::model::placement {

/// Memories are in bytes and bandwidths in MB/s. I/O CPUs are those that move and decode data.
enum Dimension : std::size_t { Gpus, GpuMemory, Cpus, Memory, Network, Storage, IoCpus };
inline constexpr std::size_t dimensions = IoCpus + 1;

/// What a pod wants or a node has.
struct Vector : std::array<double, dimensions> {
  Vector() : array{} {}

  Vector& operator+=(const Vector& more) {
    for (std::size_t i = 0; i < dimensions; ++i) (*this)[i] += more[i];
    return *this;
  }
};

/// A node as placement sees it. A capacity of zero is unknown, and that dimension is left out.
struct Site {
  Vector capacity;
  Vector used;

  double free(std::size_t dimension) const { return capacity[dimension] - used[dimension]; }
};

}  // namespace goodput::model::placement
