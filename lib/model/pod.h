#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/constraints.h"
#include "model/gpus/devices.h"
#include "model/labels.h"
#include "model/object.h"
#include "model/resources.h"

namespace goodput::model {

/// Pods as their user thinks of them: the Deployment, not its ReplicaSets.
struct Workload {
  std::string kind;
  std::string ns;
  std::string name;
  /// Empty where a pod does not tell it.
  std::string uid;

  auto operator<=>(const Workload&) const = default;
};

/// Pods that run in step, so that one is useless without the rest and the slowest sets the pace.
struct Gang {
  /// Unique within the namespace.
  std::string name;
  /// The fewest pods that it can run with. Absent where the pod alone does not tell it.
  std::optional<int> size;

  auto operator<=>(const Gang&) const = default;
};

/// What a pod says of itself in annotations. Tenants write these, so none can taint a node.
struct Hints {
  std::string progressMetric;
  std::optional<int> progressPort;
  std::optional<double> referenceRate;
  std::optional<double> readMBps;
  std::optional<double> networkMBps;
  std::optional<double> ioCpus;
  std::optional<double> gpuMemoryBytes;
  std::optional<double> stepSeconds;
  bool tunePrefetch = false;
  std::optional<Time> lastCheckpoint;
  std::optional<Duration> restartCost;
  /// A sentence for each malformed annotation, which counts as absent.
  std::vector<std::string> problems;

  bool operator==(const Hints&) const = default;
};

struct Pod {
  enum class Phase { Pending, Running, Finished };

  Meta meta;
  Labels labels;
  /// Only those that Goodput, autoscalers and gang schedulers define.
  Labels annotations;
  Interned<Workload> workload;
  /// The kind of its direct controller; empty if it has none.
  std::string controllerKind;
  /// Null for most pods, which keeps a large cache small.
  Shared<Gang> gang;
  Shared<Hints> declared;
  /// Null for a pod with none. Pods of one template share theirs.
  Shared<Constraints> constrained;

  /// As the scheduler counts them: with init containers, sidecars and overhead.
  Resources requests;
  /// The whole cards that its resource claims hold. Null for most pods.
  Shared<std::vector<CardId>> cards;
  /// Of the container that asks for GPUs. Empty for a pod that can have none.
  std::string image;
  int priority = 0;
  std::vector<std::string> gates;
  /// How long it may run once started: its `activeDeadlineSeconds`.
  std::optional<Duration> timeLimit;

  std::string node;
  std::string ip;
  Phase phase = Phase::Pending;
  std::optional<Time> started;
  bool ready = false;
  /// The scheduler has tried and found no node.
  bool unschedulable = false;
  /// The scheduler is preempting other pods to make room for it.
  bool nominated = false;
  bool deleting = false;
  /// One of its resource claims does not exist, so it may yet turn out to want GPUs.
  bool lacksClaim = false;

  const Hints& hints() const {
    static const Hints none;
    return declared ? *declared : none;
  }
  const Constraints& constraints() const {
    static const Constraints none;
    return constrained ? *constrained : none;
  }
};

}  // namespace goodput::model
