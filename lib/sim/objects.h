#pragma once

#include <string>

#include "model/fleet.h"
#include "sim/world.h"

/// The world as its API server would show it.
namespace goodput::sim {

inline const std::string poolName = "gpus";

model::Time clockAt(Duration time);
std::string imageOf(const Job& job);

const model::Shared<model::Node>& nodeOf(const Machine& machine);
/// Only an oracle's pods declare what they read.
const model::Shared<model::Pod>& podOf(const Task& task, const Scenario& scenario, bool declares);

/// The pool, tier and policy that a user would write for the scenario.
model::Cluster resourcesOf(const World& world);

}  // namespace goodput::sim
