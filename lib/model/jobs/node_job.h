#pragma once

#include <string>

#include "model/node.h"

namespace goodput::model {

/// A Job to run on one node: a pool's warm-up, or a policy's recovery test.
struct JobRecipe {
  /// A JobTemplateSpec, as JSON.
  std::string jobTemplate;
  Duration timeout = 30min;

  bool operator==(const JobRecipe&) const = default;
};

/// A Job that should exist.
struct JobOrder {
  /// The same for as long as the Job is wanted, so that it is never made twice.
  std::string name;
  Shared<Node> node;
  JobRecipe recipe;
};

/// A Job that does.
struct NodeJob {
  enum class Outcome { Running, Passed, Failed };

  Meta meta;
  Outcome outcome = Outcome::Running;

  bool operator==(const NodeJob&) const = default;
};

}  // namespace goodput::model
