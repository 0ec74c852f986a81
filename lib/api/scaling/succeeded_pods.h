#pragma once

#include <set>
#include <string>

#include "json/view.h"
#include "model/frozen.h"
#include "model/pod.h"

/// A gang that seems to lack pods may be whole, because some of its members have done their work.
namespace goodput::api {

/// A field selector.
inline constexpr auto succeededPods = "status.phase=Succeeded";

/// The little that is kept of a pod that has succeeded. All is empty if it was in no gang.
struct SucceededPod {
  model::Interned<model::Workload> workload;
  model::Shared<model::Gang> gang;
  /// Where `gang` is a PodGroup, the pod's gang in case that group is none.
  model::Shared<model::Gang> otherGang;

  bool operator==(const SucceededPod&) const = default;
};
SucceededPod decodeSucceededPod(json::View object);

/// A gang that waits for a node, with fewer unfinished pods than its size.
struct ShortGang {
  std::string ns;
  std::string name;
  int size = 0;
  /// Those of its unfinished pods.
  std::set<model::Workload> workloads;
};
/// `podGroupSizes` and the result are by "namespace/gang".
model::ByName<ShortGang> findShortGangs(const model::Frozen<model::Shared<model::Pod>>& pods,
                                        const model::ByName<int>& podGroupSizes);

/// How many of `pods` were members of the gang's present run.
int countSucceeded(const ShortGang& gang, const model::List<SucceededPod>& pods);

}  // namespace goodput::api
