#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "model/names.h"
#include "model/scaling/types/queues.h"

namespace goodput::model::scaling {

/// Ties pods to the Workload that Kueue admitted them under, and to the request that they consume.
/// A pod's own word is not enough for that: the object must exist, and in its namespace.
class QueueIndex {
 public:
  /// It must not outlive these.
  QueueIndex(const Queues& queues, const List<CapacityRequest>& requests) {
    for (const auto& each : queues.workloads) {
      if (!each->hasQuota()) continue;
      byName_[{each->meta.ns, each->meta.name}] = each.get();
      if (!each->owner.uid.empty()) byOwner_[{each->meta.ns, each->owner.uid}] = each.get();
    }
    for (const auto& each : requests) requests_[{each->meta.ns, each->meta.name}] = each.get();
  }

  /// These are null where there is none.
  const QueuedWorkload* admitted(std::string_view ns, std::string_view name) const {
    return find(byName_, ns, name);
  }
  const QueuedWorkload* workloadOf(const Pod& pod) const {
    if (const auto* owned = find(byOwner_, pod.meta.ns, pod.workload->uid)) return owned;
    return admitted(pod.meta.ns, pod.annotations[names::kueueWorkload]);
  }
  const CapacityRequest* requestOf(const Pod& pod) const {
    const auto name = pod.annotations.find(names::consumedRequest);
    return find(requests_, pod.meta.ns,
                name.value_or(pod.annotations[names::consumedRequestOfOld]));
  }

  /// Holding such a pod would only waste the quota or the room that it has been given.
  bool passesGate(const Pod& pod) const { return workloadOf(pod) || requestOf(pod); }

 private:
  template <typename T>
  using Index = std::map<std::pair<std::string_view, std::string_view>, const T*>;

  template <typename T>
  static const T* find(const Index<T>& index, std::string_view ns, std::string_view key) {
    const auto found = index.find({ns, key});
    return found == index.end() ? nullptr : found->second;
  }

  Index<QueuedWorkload> byName_, byOwner_;
  Index<CapacityRequest> requests_;
};

}  // namespace goodput::model::scaling
