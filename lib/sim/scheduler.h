#pragma once

#include <cstdint>
#include <utility>

#include "model/throughput/read_rates.h"
#include "sim/observer.h"
#include "sim/policy.h"
#include "sim/rules.h"

namespace goodput::sim {

/// Tries every job that is not gated, oldest first, and starts all of a job's pods or none. It
/// knows what each job reads, and takes every node to be healthy.
class Scheduler : public Policy {
 public:
  explicit Scheduler(Rule rule) : rule_(std::move(rule)) {}

  std::optional<Duration> act(World& world) override;

 protected:
  virtual double readMBps(const Task& task) const;
  virtual double capacityMBps(const Machine& machine, const World& world) const;

 private:
  Machine* choose(const Task& task, World& world, std::span<Machine* const> taken);

  Rule rule_;
};

/// With the extender: what images read and what nodes deliver are both learned from telemetry.
class ExtendedScheduler : public Scheduler {
 public:
  ExtendedScheduler(const World& world, std::uint32_t seed)
      : Scheduler(model::placement::fitOf), observer_(world, seed) {}

  std::optional<Duration> act(World& world) override;

 private:
  double readMBps(const Task& task) const override;
  double capacityMBps(const Machine& machine, const World& world) const override;

  Observer observer_;
  model::throughput::ReadRates appetites_;
  model::ByName<double> known_;
  model::ByName<double> deliverableMBps_;
};

}  // namespace goodput::sim
