#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "model/gpus/devices.h"
#include "model/node.h"
#include "model/pod.h"
#include "model/pool.h"

namespace goodput::model {

/// Makes the resources that pools declare count as GPUs. Returns whether that changed anything.
/// Where pools differ, the one that selects the `node` counts.
bool countDeclared(Resources& resources, const List<Pool>& pools, const Labels* node = nullptr);

/// Enters in nodes' resources and pods' requests the GPUs that their own fields do not show: those
/// that come by resource claims, and those under names that pools declare. Everything downstream
/// then counts all GPUs alike.
class Recount {
 public:
  using Nodes = Shared<List<Node>>;
  using Pods = Shared<List<Pod>>;

  /// An object that needs no change comes back as it is. The others, and the lists, are the same
  /// pointers as last time until something changes.
  Nodes nodes(const Nodes& nodes, const Devices& devices, const List<Pool>& pools);
  Pods pods(const Pods& pods, const Devices& devices, const List<Pool>& pools);

 private:
  template <typename T>
  struct Memo {
    Shared<List<T>> from, to;
    Devices devices;
    List<Pool> pools;

    template <typename Change>
    Shared<List<T>> update(const Shared<List<T>>& originals, Change change);
  };

  Memo<Node> nodes_;
  Memo<Pod> pods_;
};

/// The same for a pod that does not exist yet. It comes back as it is if it needs no change.
Shared<Pod> recounted(const Shared<Pod>& pod, const Devices& devices, const List<Pool>& pools);

/// What keeps a claim or a template from being counted; empty if nothing does.
std::string problemOf(const ResourceClaim& claim, const Devices& devices);

/// Whether the pod has a claim that is not known yet, and so may want GPUs.
bool hasUnknownClaim(const Pod& pod, const Devices& devices);

}  // namespace goodput::model
