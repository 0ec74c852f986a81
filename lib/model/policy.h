#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/jobs/node_job.h"
#include "model/node.h"

namespace goodput::model {

/// A count of nodes, or a percentage of some.
struct Quota {
  double amount = 0;
  bool percent = false;

  /// Rounded up, so that a small fleet can still act on one node.
  int of(int nodes) const;
  bool operator==(const Quota&) const = default;
};

/// Changes one check's defaults.
struct Rule {
  std::string check;
  std::optional<Effect> effect;
  std::optional<Duration> after;
  std::optional<Duration> clearAfter;
  /// Globs.
  std::vector<std::string> ignoreDevices;

  bool operator==(const Rule&) const = default;
};

/// A check of the user's own, named by `rule.check`.
struct CustomRule {
  /// Faulty when any matching series is outside the bounds.
  struct Metric {
    std::string name;
    Labels labels;
    bool rate = false;
    std::optional<double> above;
    std::optional<double> below;

    bool operator==(const Metric&) const = default;
  };
  struct Condition {
    std::string type;
    std::string status;

    bool operator==(const Condition&) const = default;
  };

  Rule rule;
  std::variant<Metric, Condition> signal;

  bool operator==(const CustomRule&) const = default;
};

struct TaintBudget {
  struct PerDomain {
    std::string topologyKey;
    Quota maxTainted;

    bool operator==(const PerDomain&) const = default;
  };

  Quota maxTainted{10, true};
  int maxNewPerMinute = 10;
  std::optional<PerDomain> perDomain;

  bool operator==(const TaintBudget&) const = default;
};

/// A load that a node must bear before these checks let go of its taint.
struct RecoveryTest {
  std::vector<std::string> checks;
  JobRecipe recipe;

  bool operator==(const RecoveryTest&) const = default;
};

enum class Evacuation { Never, WhenCheaper, Always };

/// A NodeHealthPolicy.
struct Policy {
  Meta meta;
  Selector nodeSelector;
  Mode mode = Mode::Observe;
  std::vector<Rule> rules;
  std::vector<CustomRule> customRules;
  TaintBudget budget;
  Evacuation evacuate = Evacuation::Never;
  std::optional<RecoveryTest> recoveryTest;
  /// What is wrong with it. Such a policy selects nothing, and its taints stay as they are.
  std::string problem;

  bool operator==(const Policy&) const = default;
};

}  // namespace goodput::model
