#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/jobs/node_job.h"
#include "model/labels.h"
#include "model/object.h"
#include "model/pool_scaling.h"
#include "model/prices.h"
#include "model/tier.h"

namespace goodput::model {

/// How power sizes the loss of a job that a known cause slows.
struct PowerCurve {
  /// At or below this share of its limit, a GPU is waiting.
  double waiting = 0.22;
  /// What a well-fed GPU draws, for a job whose own level is not known.
  double working = 0.60;
  /// For GPUs whose telemetry has no limit.
  std::optional<double> limitWatts;

  bool operator==(const PowerCurve&) const = default;
};

/// A GPUPool.
struct Pool {
  Meta meta;
  Selector nodeSelector;
  /// For the nodes that no override selects.
  std::optional<double> nodeHourly;
  /// For the pods whose volumes match no tier. Empty for none.
  std::string storageTier;
  double relativeSpeed = 1;
  PowerCurve power;
  /// What one node has, for placement.
  std::optional<double> networkMBps;
  std::optional<double> ioCpus;
  std::optional<JobRecipe> warmup;
  std::optional<PoolScaling> scaling;
  Prices prices;
  /// Further names under which GPUs are sold, each with how many units make a card.
  ByName<double> gpuResources;
  /// What is wrong with it. Such a pool selects nothing.
  std::string problem;

  /// The labels that its selector says all its nodes have.
  Labels impliedLabels() const;

  bool operator==(const Pool&) const = default;
};

/// What a node with these labels costs an hour, without storage. A typed price always wins.
std::optional<double> priceOf(const Pool& pool, const Labels& labels);
/// The same for a node that is yet to come, whose labels may be incomplete. It is then taken to be
/// of the dearest imported kind that it could be.
std::optional<double> priceOfNext(const Pool& pool, const Labels& labels);

}  // namespace goodput::model
