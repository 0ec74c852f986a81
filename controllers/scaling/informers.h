#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "api/scaling/cluster_objects.h"
#include "api/scaling/succeeded_pods.h"
#include "api/scaling/volcano.h"
#include "controllers/caches.h"
#include "kube/informer.h"

namespace goodput::controllers {

/// Watches the objects that only scaling reads. It is used from one thread.
class ScalingInformers {
 public:
  /// `onChange` is told whether the change is news: one that calls for a plan even if no pod waits.
  ScalingInformers(kube::Client& client, Caches& caches, const std::function<void(bool)>& onChange);

  /// Starts the watches that the cluster now calls for, and says whether all have synced. Before
  /// that, a plan could break a disruption budget or buy the wrong node.
  bool sync();
  void addTo(model::scaling::Snapshot& snapshot, model::Time now);

 private:
  /// What tells the pods of a Pending PodGroup.
  struct Volcano {
    Volcano(kube::Client& client, const std::function<void()>& onChange);

    kube::Informer<api::volcano::Job> jobs;
    kube::Informer<api::volcano::Queue> queues;
    kube::Informer<api::volcano::PriorityClass> priorityClasses;
  };

  struct SucceededPods {
    SucceededPods(kube::Client& client, const std::string& ns,
                  const std::function<void()>& onChange);

    kube::Informer<api::SucceededPod> pods;
    model::Time lastUsed;
  };

  /// Whether sync() saw an autoscaler. Evacuation alone needs nothing about gangs that wait.
  bool autoscaling() const { return jobs_.has_value(); }
  bool syncNamespaces();
  void addNamespaces(model::scaling::Snapshot& snapshot) const;
  void addVolumes(model::scaling::Snapshot& snapshot) const;
  void addJobDeadlines(model::scaling::Snapshot& snapshot) const;
  void addPodGroups(model::scaling::Snapshot& snapshot) const;
  void addSucceededMembers(model::scaling::Snapshot& snapshot, model::Time now);
  SucceededPods& succeededPodsIn(const std::string& ns);

  kube::Client& client_;
  Caches& caches_;
  std::function<void()> onChange_;
  std::function<void()> onNews_;
  kube::Informer<model::scaling::DisruptionBudget> budgets_;
  kube::Informer<model::Pod> daemons_;
  kube::Informer<api::Volume> volumes_;
  std::optional<kube::Informer<std::optional<api::JobDeadline>>> jobs_;
  /// While a tier has shares.
  std::optional<kube::Informer<api::Namespace>> namespaces_;
  /// From the first Pending PodGroup on.
  std::optional<Volcano> volcano_;
  /// By namespace, with "" for all. A batch cluster keeps very many finished pods, so they are
  /// watched only where and while a gang is short of members.
  std::map<std::string, SucceededPods> succeeded_;
  Subscription podGroupsChanged_;
};

}  // namespace goodput::controllers
