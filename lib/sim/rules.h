#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "model/placement/score.h"

/// Ways to choose among the nodes that have a pod's GPUs, CPUs and memory.
namespace goodput::sim {

using Rule = std::function<model::placement::Fit(const model::placement::Vector& demand,
                                                 const model::placement::Site& site)>;

/// The least loaded, by the mean of GPUs, CPUs and memory.
Rule scalar();
/// The one with the fewest GPUs and CPUs left, each as a share of the largest node's.
Rule bestFit(const model::placement::Vector& largest);
Rule atRandom(std::uint32_t seed);
/// Our score, blind to storage and I/O CPUs.
Rule withoutIo();
/// The largest dot product of demand and free capacity, where the bandwidth fits if it does
/// anywhere.
Rule tetris();

}  // namespace goodput::sim
