#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/checks/subject.h"

namespace goodput::model {

/// The part of a node that a check is about, and so where the remedy lies.
enum class Domain { Storage, Gpu, Host };

struct Check {
  std::string_view name;
  Domain domain;
  std::optional<Verdict> (*run)(const Subject&);
  /// The kind of device that it reads. Null where a missing signal never means a missing device.
  SourceCoverage Sights::* coverage;
  /// Of its findings, unless one says otherwise.
  Scope scope;
  /// By default.
  Effect effect = Effect::None;
  Duration after{};
  /// How to give a node its signal. Empty where a healthy node may well lack one.
  std::string_view signalHint;
};

/// Worst first, which also puts a root cause before its symptoms.
std::span<const Check> builtInChecks();
/// Null for a custom rule.
const Check* builtInCheck(std::string_view name);

/// Lower is worse. Custom rules come after the checks that taint by default.
int severityRank(std::string_view check);

/// Whether this cause means that GPUs wait for storage.
bool isStorageCause(std::string_view check);

/// The policy's own rule for a check, built in or custom. Null if it has none, or is null itself.
const Rule* ruleFor(const Policy* policy, std::string_view check);

/// Whether a custom rule may not take it. Those of the GPU faults stay free, since manifests from
/// before those checks are likely to use them.
bool isReservedName(std::string_view name);

/// Whether it has a custom rule of that name. A stored rule keeps its name, and so replaces a
/// built-in check that a later release gives the same one.
bool definesCheck(const Policy* policy, std::string_view check);

/// A check's defaults with the policy's rule laid over them.
struct EffectiveRule {
  Effect effect = Effect::None;
  Duration after{};
  Duration clearAfter = 5min;
  /// It counts towards the node's health and conditions, even if a rule turns its taint off.
  bool bearsOnHealth = false;
};

EffectiveRule effectiveRuleOf(const Policy* policy, std::string_view check);

}  // namespace goodput::model
