#pragma once

#include <functional>
#include <map>
#include <string>

#include "api/scaling/surroundings.h"
#include "kube/informer.h"

namespace goodput::controllers {

/// Watches the objects that only scaling reads.
class Surroundings {
 public:
  Surroundings(kube::Client& client, const std::function<void()>& onChange);

  /// Without all of it, a plan could break a disruption budget or buy the wrong node.
  bool synced() const;
  void addTo(model::scaling::Snapshot& snapshot, const model::List<model::Pod>& waiting);

 private:
  kube::Client& client_;
  std::function<void()> onChange_;
  kube::Informer<model::scaling::DisruptionBudget> budgets_;
  kube::Informer<model::Pod> daemons_;
  kube::Informer<api::Volume> volumes_;
  /// Most clusters have neither kind of PodGroup, so each is watched once a pod names one.
  std::map<const kube::Resource*, kube::Informer<api::PodGroup>> podGroups_;
};

}  // namespace goodput::controllers
